// The lines that every pane is laid out with.

import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common';
import { CallError } from '../protocol/link';
import { Button } from '../ui/Button';
import { Card } from '../ui/Page';
import { Note } from '../ui/Status';
import { explain } from '../ui/toast';
import { useT } from './messages';
import css from './Settings.module.css';

/** Words at the left, controls at the right, and what goes `below` across both. */
export function Line({
  title,
  marks,
  text,
  below,
  children,
}: {
  title: string;
  marks?: ReactNode;
  text?: ReactNode;
  below?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className={css.line} role="group" aria-label={title}>
      <div className={css.words}>
        <div className={css.name}>
          <strong>{title}</strong>
          {marks}
        </div>
        {text && <div className={css.text}>{text}</div>}
      </div>
      <div className={css.controls}>{children}</div>
      <div className={css.below}>{below}</div>
    </div>
  );
}

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className={css.toolbar}>{children}</div>;
}

export function Aside({ children }: { children: ReactNode }): ReactNode {
  return <p className={css.text}>{children}</p>;
}

/** Why a change to config.yaml was not saved. */
export function Refusal({ error }: { error: Error | null }): ReactNode {
  const t = useT();
  if (!error) return null;
  const { title, cause } = explain(error);
  // The place is in a text that was never written.
  const why = cause.replace(/^.*?config\.ya?ml(:\d+)*: /gm, '');
  const hasChanged = error instanceof CallError && error.reason === 'refused';
  return (
    <p role="alert" className={css.refusal}>
      {hasChanged ? t('changedOnDisk') : why ? t('notSaved', { why }) : title}
    </p>
  );
}

/** Why a change to something other than config.yaml was not made. */
export function Refused({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  const { title, cause, hint } = explain(error);
  return (
    <p role="alert" className={css.refusal}>
      {[cause || title, hint].filter(Boolean).join('\n')}
    </p>
  );
}

export function Problems({ problems }: { problems: string[] }): ReactNode {
  return (
    problems.length > 0 && (
      <Note tone="warn" icon={TriangleAlert}>
        {problems.join('\n')}
      </Note>
    )
  );
}

const PAGE = 50;

/** A card that shows a long list a part at a time. */
export function Rows<T>({
  items,
  empty,
  children,
}: {
  items: T[];
  empty: ReactNode;
  children: (item: T) => ReactNode;
}): ReactNode {
  const common = useCommon();
  const [count, setCount] = useState(PAGE);
  return (
    <Card>
      {items.length === 0 ? empty : items.slice(0, count).map(children)}
      {items.length > count && (
        <div className={css.more}>
          <Button small look="quiet" onClick={() => setCount(count + PAGE)}>
            {common('showMore')}
          </Button>
        </div>
      )}
    </Card>
  );
}

/** Whether every word of `query` is in one of `texts`. */
export function matches(query: string, ...texts: (string | null)[]): boolean {
  const all = texts.join('\n').toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}
