// A file's text to edit, with line numbers. It is as tall as its text.

import { type ComponentProps, Fragment, type ReactNode } from 'react';
import css from './Settings.module.css';

const LEAST_ROWS = 16;

export function NumberedText({
  badLines,
  value,
  ...rest
}: ComponentProps<'textarea'> & { value: string; badLines: number[] }): ReactNode {
  const count = value.split('\n').length;
  const marked = [...new Set(badLines)].filter((line) => line >= 1 && line <= count).sort((a, b) => a - b);
  const between = (after = 0, before = count + 1) =>
    Array.from({ length: before - after - 1 }, (_, index) => `${after + index + 1}\n`).join('');
  return (
    <div className={css.editor}>
      <pre aria-hidden className="wide-only">
        {between(0, marked[0])}
        {marked.map((line, index) => (
          <Fragment key={line}>
            <mark>{`${line}\n`}</mark>
            {between(line, marked[index + 1])}
          </Fragment>
        ))}
      </pre>
      <textarea
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        rows={Math.max(count + 1, LEAST_ROWS)}
        value={value}
        {...rest}
      />
    </div>
  );
}
