// A command, a diff or a program's last words, whole and as text.

import Anser from 'anser';
import { lazy, type ReactNode, Suspense, useLayoutEffect, useRef } from 'react';
import { Loading } from '../ui/States';
import css from './Gate.module.css';

const Patch = lazy(() => import('../code/Patch').then((it) => ({ default: it.Patch })));

interface Props {
  text: string;
  label: string;
  /** For output: it is shown from its end, where the cause is, and without its colour codes. */
  tail?: boolean;
}

export function plain(output: string): string {
  return Anser.ansiToText(output).trimEnd();
}

export function Output({ text, label, tail }: Props): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (tail) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [tail, text]);
  return (
    <pre ref={box} className={css.output} role="group" aria-label={label} tabIndex={0}>
      {tail ? plain(text) : text}
    </pre>
  );
}

/** What an agent wants to do. A command wraps, so that no part of it is out of sight to the side. */
export function Intent({ text, label }: Props): ReactNode {
  const isDiff = /^[-+]|^\S+\n[-+@]|^diff --git /.test(text);
  if (!isDiff) return <Output text={text} label={label} />;
  return (
    <div className={css.patch} role="group" aria-label={label} tabIndex={0}>
      <Suspense fallback={<Loading />}>
        <Patch text={text} />
      </Suspense>
    </div>
  );
}
