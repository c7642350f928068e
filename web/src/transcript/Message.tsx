// What a person sent, as they typed it.

import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common';
import { useConnection } from '../protocol/client';
import { Button, CopyButton } from '../ui/Button';
import { Attachment } from './Attachment';
import { useT } from './messages';
import css from './Turn.module.css';

export interface Pending {
  command: string;
  text: string;
  files: string[];
  /** The daemon does not have it yet. */
  isUnsent: boolean;
}

const SHORT = /^(?:[^\n]{0,120}\n?){0,14}/u;

export function Message({
  text,
  files,
  isUnsent,
}: Partial<Pending> & Pick<Pending, 'text' | 'files'>): ReactNode {
  const t = useCommon();
  const [isWhole, setIsWhole] = useState(false);
  const start = SHORT.exec(text)?.[0] ?? '';
  const isCut = !isWhole && text.length > start.length + 200;
  return (
    <div className={css.message} data-stop tabIndex={-1}>
      {files.length > 0 && (
        <div className={css.files}>
          {files.map((path) => (
            <Attachment key={path} path={path} />
          ))}
        </div>
      )}
      <div className={css.said}>
        <span className={css.onHover}>
          <CopyButton text={text} />
        </span>
        <div className={css.bubble}>
          <p>{isCut ? `${start.trimEnd()}…` : text}</p>
          {isCut && (
            <Button small look="quiet" aria-expanded={false} onClick={() => setIsWhole(true)}>
              {t('showMore')}
            </Button>
          )}
        </div>
      </div>
      {isUnsent && <Unsent />}
    </div>
  );
}

export function Unsent(): ReactNode {
  const t = useT();
  const isOpen = useConnection(({ status }) => status === 'open');
  return <span className={css.unsent}>{t(isOpen ? 'sending' : 'unsent')}</span>;
}
