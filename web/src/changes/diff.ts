// Reads the hunks of one file's diff into numbered lines.

import { isFull, type Passage } from '../code/colours';
import type { Side } from './feedback';

export interface Line {
  index: number;
  sign: '+' | '-' | ' ';
  /** On the side that lacks this line, the number of the line that follows. */
  old: number;
  new: number;
  /** Without its ending. */
  text: string;
  ending: 'lf' | 'crlf' | 'none';
  /** It is changed, or within the usual context of a change. */
  near: boolean;
  /** The line beside it in a split diff. */
  pair: Line | null;
  /** What git says that the hunk which it opens is inside. */
  heading: string;
  passage: Passage;
  /** Its place in `passage`. */
  at: number;
}

export interface Diff {
  lines: Line[];
  endings: 'lf' | 'crlf' | 'mixed';
  /** Unchanged lines may follow the last one. */
  open: boolean;
}

export const CONTEXT = 3;
const SLICE_LINES = 5000;
const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/s;

export function isOn(line: Line, side: Side | null): boolean {
  return !side || line.sign !== (side === 'old' ? '+' : '-');
}

/** `whole` says that the hunks hold all of the file. It gives way to the page between slices. */
export async function parseDiff(hunks: string, language: string, whole: boolean): Promise<Diff> {
  const lines: Line[] = [];
  const fresh = (): Passage => ({ lines: [], language });
  const passages = { old: fresh(), new: fresh() };
  const add = (side: Side, text: string) => {
    if (isFull(passages[side], text)) passages[side] = fresh();
    return passages[side].lines.push(text) - 1;
  };
  let [old, next, heading, lastChange] = [1, 1, '', -Infinity];
  let [removed, paired]: [Line[], number] = [[], 0];
  let count = 0;
  for (const raw of hunks.split('\n')) {
    if (++count % SLICE_LINES === 0) await new Promise((resolve) => setTimeout(resolve));
    const sign = raw.charAt(0);
    const hunk = sign === '@' ? HUNK.exec(raw) : null;
    const last = lines.at(-1);
    if (hunk) {
      // An empty side is numbered by the line before it.
      old = Number(hunk[1]) + Number(hunk[2] === '0');
      next = Number(hunk[3]) + Number(hunk[4] === '0');
      heading = hunk[5]?.trimEnd() ?? '';
      Object.assign(passages, { old: fresh(), new: fresh() });
    } else if (sign === '\\' && last) {
      if (last.ending === 'crlf') last.text += '\r';
      last.ending = 'none';
    } else if (sign === '+' || sign === '-' || sign === ' ') {
      const [index, ending] = [lines.length, raw.endsWith('\r') ? 'crlf' : 'lf'] as const;
      const text = raw.slice(1, ending === 'crlf' ? -1 : undefined);
      const side = sign === '-' ? 'old' : 'new';
      if (sign === ' ') add('old', text);
      const at = add(side, text);
      if (sign !== ' ') {
        if (lastChange < index - 1) for (const before of lines.slice(-CONTEXT)) before.near = true;
        lastChange = index;
      }
      if (sign === ' ' || (sign === '-' && last?.sign !== '-')) [removed, paired] = [[], 0];
      const [near, passage] = [index - lastChange <= CONTEXT, passages[side]];
      const pair = (sign === '+' && removed[paired++]) || null;
      const line: Line = { index, sign, old, new: next, text, ending, near, pair, heading, passage, at };
      if (pair) pair.pair = line;
      if (sign === '-') removed.push(line);
      lines.push(line);
      heading = '';
      if (sign !== '+') old++;
      if (sign !== '-') next++;
    }
  }
  const has = (ending: Line['ending']) => lines.some((line) => line.ending === ending);
  return {
    lines,
    endings: !has('crlf') ? 'lf' : has('lf') ? 'mixed' : 'crlf',
    open: !whole && lines.length > CONTEXT && lines.slice(-CONTEXT).every(isPlain),
  };
}

function isPlain(line: Line): boolean {
  return line.sign === ' ' && line.ending !== 'none';
}
