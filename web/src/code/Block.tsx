// The frame of a piece of code within a page. It shows a long one a part at a time.

import { type ReactNode, useMemo, useState } from 'react';
import css from './Code.module.css';
import { useT } from './messages';
import { linesOf } from './text';

const PART_LINES = 400;

/** `children` gets each part that is shown. */
export function Block({
  text,
  children,
}: {
  text: string;
  children: (part: string) => ReactNode;
}): ReactNode {
  const t = useT();
  const [shown, setShown] = useState(1);
  const lines = useMemo(() => linesOf(text), [text]);
  const count = Math.min(lines.length - shown * PART_LINES, PART_LINES);
  const parts = Array.from({ length: shown }, (_, at) => lines.slice(at * PART_LINES, (at + 1) * PART_LINES));
  return (
    <pre className={css.block} tabIndex={0}>
      {parts.map((part, at) => part.length > 0 && <code key={at}>{children(part.join('\n'))}</code>)}
      {count > 0 && (
        <button type="button" className={css.more} onClick={() => setShown(shown + 1)}>
          {t('moreLines', { count })}
        </button>
      )}
    </pre>
  );
}
