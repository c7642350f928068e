// A whole file as a virtual list of numbered lines. It fills a column.

import { memo, type ReactNode, useEffect, useMemo, useRef } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import css from './Code.module.css';
import { isFull, type Passage, useColours } from './colours';
import { languageOf } from './language';
import { LineText } from './LineText';
import { linesOf } from './text';

const LINE_PIXELS = 20;
const LINES_ABOVE = 3;

function passagesOf(text: string, language: string): [Passage, number][] {
  let passage: Passage = { lines: [], language };
  return linesOf(text.replace(/^\uFEFF/, '')).map((line) => {
    if (isFull(passage, line)) passage = { lines: [], language };
    return [passage, passage.lines.push(line) - 1];
  });
}

interface Props {
  text: string;
  path: string;
  label: string;
  /** Lines to go to and mark, counted from 1 and both included. */
  marked?: [first: number, last: number];
}

export function Source({ text, path, label, marked }: Props): ReactNode {
  const lines = useMemo(() => passagesOf(text, languageOf(path)), [text, path]);
  const list = useRef<VirtualizerHandle>(null);
  const [first = 0, last = 0] = marked ?? [];
  useEffect(() => {
    if (first) list.current?.scrollToIndex(Math.max(first - 1 - LINES_ABOVE, 0));
  }, [first]);
  const style = { ['--digits' as string]: Math.max(String(lines.length).length, 3) };
  return (
    <div role="region" aria-label={label} tabIndex={0} className={css.source} style={style}>
      <Virtualizer ref={list} data={lines} itemSize={LINE_PIXELS}>
        {([passage, at], index) => (
          <Line
            key={index}
            passage={passage}
            at={at}
            number={index + 1}
            isMarked={index + 1 >= first && index < last}
          />
        )}
      </Virtualizer>
    </div>
  );
}

const Line = memo(function Line({
  passage,
  at,
  number,
  isMarked,
}: {
  passage: Passage;
  at: number;
  number: number;
  isMarked: boolean;
}) {
  return (
    <div className={css.line} data-marked={isMarked || undefined}>
      <span>{number}</span>
      <code>
        <LineText text={passage.lines[at] ?? ''} runs={useColours(passage)?.[at]} />
      </code>
    </div>
  );
});
