// One line of code, with its colours and marks. Nothing in it is hidden from the reader, or reorders it.

import clsx from 'clsx';
import { type ReactNode, useState } from 'react';
import css from './Code.module.css';
import { LONG_LINE } from './colours';
import type { Runs } from './grammar';
import { useT } from './messages';
import { codePoint, INVISIBLE } from './text';

export type Marks = [start: number, end: number][];

interface Props {
  text: string;
  runs?: Runs;
  /** Shown on `--mark`. */
  marks?: Marks;
}

const FURTHER_CHARACTERS = 20_000;

export function LineText(props: Props): ReactNode {
  return props.text.length > LONG_LINE ? <LongLine text={props.text} /> : paint(props);
}

function LongLine({ text }: { text: string }): ReactNode {
  const t = useT();
  const [shown, setShown] = useState(LONG_LINE);
  const count = Math.min(text.length - shown, FURTHER_CHARACTERS);
  return (
    <>
      {paint({ text: text.slice(0, shown) })}
      {count > 0 && (
        <button type="button" className={css.more} onClick={() => setShown(shown + count)}>
          {t('moreCharacters', { count })}
        </button>
      )}
    </>
  );
}

function Invisible({ character }: { character: string }): ReactNode {
  const t = useT();
  return (
    <span className={css.invisible} title={t('invisible')}>
      {codePoint(character)}
    </span>
  );
}

function paint({ text, runs = [], marks = [] }: Props): ReactNode {
  const found = /[^\t -~]/.test(text) ? [...text.matchAll(INVISIBLE)] : [];
  const hidden = new Map(found.map((match) => [match.index, match[0]]));
  if (runs.length + marks.length + hidden.size === 0) return text;
  const cuts = new Set([text.length]);
  for (const [start, end] of [...runs, ...marks]) cuts.add(start).add(end);
  for (const [start, character] of hidden) cuts.add(start).add(start + character.length);
  cuts.delete(0);
  let [start, run, mark] = [0, 0, 0];
  return [...cuts]
    .sort((a, b) => a - b)
    .map((end) => {
      const at = start;
      start = end;
      while ((runs[run]?.[1] ?? Infinity) <= at) run++;
      while ((marks[mark]?.[1] ?? Infinity) <= at) mark++;
      const character = hidden.get(at);
      if (character) return <Invisible key={at} character={character} />;
      const [from = Infinity, , syntax] = runs[run] ?? [];
      const className = clsx(from <= at && syntax && css[syntax]);
      const Tag = (marks[mark]?.[0] ?? Infinity) <= at ? 'mark' : 'span';
      if (!className && Tag === 'span') return text.slice(at, end);
      return (
        <Tag key={at} className={clsx(className, Tag === 'mark' && css.mark)}>
          {text.slice(at, end)}
        </Tag>
      );
    });
}
