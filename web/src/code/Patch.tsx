// A tool's diff, in whatever form its agent gives it, coloured by each line's first character.

import { memo, type ReactNode } from 'react';
import { Block } from './Block';
import css from './Code.module.css';
import { LineText } from './LineText';

const KINDS: Record<string, string | undefined> = { '+': 'added', '-': 'removed', '@': 'heading' };

export function Patch({ text }: { text: string }): ReactNode {
  return <Block text={text}>{(part) => <Part text={part} />}</Block>;
}

const Part = memo(function Part({ text }: { text: string }) {
  return text.split('\n').map((line, at) => (
    <span key={at} className={css.patch} data-kind={KINDS[line.charAt(0)]}>
      <LineText text={line} />
      {'\n'}
    </span>
  ));
});
