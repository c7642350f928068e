// Which words of a changed line differ from the line that it replaces, or that replaces it.

import { diffArrays } from 'diff';
import type { Marks } from '../code/LineText';
import type { Line } from './diff';

const MAX_CHARACTERS = 1000;
const MAX_EDITS = 60;
/** In a longer run of changed lines, they are compared in order. */
const MAX_SEARCHED = 24;
/** Below this share of common text, the lines are two different ones, and marks would be noise. */
const LEAST_ALIKE = 0.35;

/** Chinese and Japanese have no spaces, so each of their characters is a word. */
const WORD = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}_])+|\s+|./gsu;

export function changedWords(before: string, after: string): { old: Marks; new: Marks } | undefined {
  if (Math.max(before.length, after.length) > MAX_CHARACTERS) return;
  const words = (text: string): string[] => text.match(WORD) ?? [];
  const parts = diffArrays(words(before), words(after), { maxEditLength: MAX_EDITS });
  if (!parts) return;
  const marks = { old: [] as Marks, new: [] as Marks };
  const at = { old: 0, new: 0 };
  let common = 0;
  for (const { value, added, removed } of parts) {
    const text = value.join('');
    if (added || removed) {
      const [side, line] = added ? (['new', after] as const) : (['old', before] as const);
      const last = marks[side].at(-1);
      if (last && line.slice(last[1], at[side]) === ' ') last[1] = at[side] + text.length;
      else marks[side].push([at[side], at[side] + text.length]);
    } else common += text.trim().length;
    if (!added) at.old += text.length;
    if (!removed) at.new += text.length;
  }
  return common >= LEAST_ALIKE * Math.min(before.trim().length, after.trim().length) ? marks : undefined;
}

/** How many characters two texts share at their starts and ends. */
function likeness(a: string, b: string): number {
  const most = Math.min(a.length, b.length, MAX_CHARACTERS);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start++;
  while (start + end < most && a.at(-1 - end) === b.at(-1 - end)) end++;
  return start + end;
}

/** The line of the other side that is most like `line`, if the same holds the other way. */
function twinOf(lines: Line[], line: Line): Line | null {
  const isChanged = (at: number) => (lines[at]?.sign ?? ' ') !== ' ';
  let [from, to] = [line.index, line.index];
  while (to - from < MAX_SEARCHED && isChanged(from - 1)) from--;
  while (to - from < MAX_SEARCHED && isChanged(to + 1)) to++;
  if (to - from >= MAX_SEARCHED) return line.pair;
  const run = lines.slice(from, to + 1);
  const best = (one: Line) => {
    const score = (other: Line | null) => (other ? likeness(one.text, other.text) : -1);
    return run.reduce((best, it) => (it.sign !== one.sign && score(it) > score(best) ? it : best), one.pair);
  };
  const twin = best(line);
  return twin && best(twin) === line ? twin : null;
}

export function marksOf(lines: Line[], line: Line): Marks | undefined {
  const twin = line.sign === ' ' ? null : twinOf(lines, line);
  if (!twin) return;
  return line.sign === '+'
    ? changedWords(twin.text, line.text)?.new
    : changedWords(line.text, twin.text)?.old;
}
