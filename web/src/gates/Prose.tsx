// A workflow's message. It shows as plain text until Markdown has loaded.

import { lazy, type ReactNode, Suspense } from 'react';
import css from './Gate.module.css';

const Markdown = lazy(() => import('../markdown/Markdown').then((it) => ({ default: it.Markdown })));

export function Prose({ text }: { text: string }): ReactNode {
  return (
    <Suspense fallback={<p className={css.words}>{text}</p>}>
      <Markdown text={text} />
    </Suspense>
  );
}
