// Which words of a changed line differ from the line that it is paired with.

import { diffArrays } from 'diff';
import type { Marks } from '../code/LineText';

const MAX_CHARACTERS = 1000;
const MAX_EDITS = 60;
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
