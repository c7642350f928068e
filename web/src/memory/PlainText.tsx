// A learning's text as it was written: no Markdown, and no character that cannot be seen.

import { Fragment, type ReactNode } from 'react';
import { LineText } from '../code/LineText';
import { linesOf } from '../code/text';
import css from './Memory.module.css';

export function PlainText({ text }: { text: string }): ReactNode {
  return (
    <p className={css.text}>
      {linesOf(text).map((line, index) => (
        <Fragment key={index}>
          {index > 0 && '\n'}
          <LineText text={line} />
        </Fragment>
      ))}
    </p>
  );
}
