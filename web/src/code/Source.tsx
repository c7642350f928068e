// A whole file as a virtual list of numbered lines. It fills a column.

import { memo, type ReactNode, useMemo } from 'react';
import { Virtualizer } from 'virtua';
import css from './Code.module.css';
import { isFull, type Passage, useColours } from './colours';
import { languageOf } from './language';
import { LineText } from './LineText';
import { linesOf } from './text';

const LINE_PIXELS = 20;

function passagesOf(text: string, language: string): [Passage, number][] {
  let passage: Passage = { lines: [], language };
  return linesOf(text.replace(/^\uFEFF/, '')).map((line) => {
    if (isFull(passage, line)) passage = { lines: [], language };
    return [passage, passage.lines.push(line) - 1];
  });
}

export function Source({ text, path, label }: { text: string; path: string; label: string }): ReactNode {
  const lines = useMemo(() => passagesOf(text, languageOf(path)), [text, path]);
  const style = { ['--digits' as string]: Math.max(String(lines.length).length, 3) };
  return (
    <div role="region" aria-label={label} tabIndex={0} className={css.source} style={style}>
      <Virtualizer data={lines} itemSize={LINE_PIXELS}>
        {([passage, at], index) => <Line key={index} passage={passage} at={at} number={index + 1} />}
      </Virtualizer>
    </div>
  );
}

const Line = memo(function Line({ passage, at, number }: { passage: Passage; at: number; number: number }) {
  return (
    <div className={css.line}>
      <span>{number}</span>
      <code>
        <LineText text={passage.lines[at] ?? ''} runs={useColours(passage)?.[at]} />
      </code>
    </div>
  );
});
