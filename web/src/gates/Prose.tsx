// A workflow's message. It shows as plain text until Markdown has loaded.

import { lazy, type ReactNode, Suspense } from 'react';
import css from './Gate.module.css';

const Markdown = lazy(() => import('../markdown/Markdown').then((it) => ({ default: it.Markdown })));

/** A title that was cut short may have lost its closing backtick. */
const CODE = /`([^`]+)(?:`|$)/;

/** Plain text, but for what stands between backticks. */
export function Ticked({ text }: { text: string }): ReactNode {
  return text.split(CODE).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function Prose({ text }: { text: string }): ReactNode {
  return (
    <Suspense fallback={<p className={css.words}>{text}</p>}>
      <Markdown text={text} />
    </Suspense>
  );
}
