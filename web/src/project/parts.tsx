// What the doctor and the audit both show.

import { CircleCheck, RefreshCw, TriangleAlert } from 'lucide-react';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { linesOf, visible } from '../code/text';
import type { Mended } from '../protocol/generated';
import { Button } from '../ui/Button';
import { Note } from '../ui/Status';
import { useT } from './messages';
import css from './Project.module.css';

/** The daemon's words as plain text, with what is between backticks as code. */
export function Worded({ text }: { text: string }): ReactNode {
  const parts = linesOf(text)
    .map(visible)
    .join('\n')
    .split(/`([^`]+)`/);
  return (
    <p className={css.worded}>{parts.map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</p>
  );
}

export function LookAgain({ at }: { at: UseQueryResult }): ReactNode {
  const t = useT();
  return (
    <Button small icon={RefreshCw} busy={at.isFetching} onClick={() => void at.refetch()}>
      {t('lookAgain')}
    </Button>
  );
}

export function Done({ mended = [] }: { mended?: Mended[] }): ReactNode {
  const t = useT();
  return mended.map(({ action, error }, at) => (
    <div key={at} role="status">
      <Note tone={error ? 'bad' : 'good'} icon={error ? TriangleAlert : CircleCheck}>
        <Worded text={error ? t('notDone', { action, error }) : t('done', { action })} />
      </Note>
    </div>
  ));
}
