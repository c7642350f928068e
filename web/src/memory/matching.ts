// Where a query's words stand in a text. It only guides the eye: the daemon alone decides what is a hit.

import type { Marks } from '../code/LineText';

const MOST_WORDS = 20;
const PREVIEW = { size: 300, inView: 80, lead: 20, searched: 20_000 };
const SMALL_WORDS = new Set(
  'a an and are at by do does for how i in is it of on or the to we what when where which why with'.split(
    ' ',
  ),
);

/** It finds the parts of identifiers, other forms of a word, and pairs of Chinese characters. */
export function patternOf(query: string): RegExp | null {
  const parts =
    query.match(/\p{sc=Han}+|\p{Lu}+(?!\p{Ll})|\p{Lu}?(?:(?!\p{sc=Han})[\p{Ll}\p{Lo}\p{M}])+|\p{N}+/gu) ?? [];
  const telling = parts.filter((part) => !SMALL_WORDS.has(part.toLowerCase()));
  const words = (telling.length > 0 ? telling : parts).slice(0, MOST_WORDS).flatMap((part) => {
    const letters = [...part].slice(0, 100);
    if (/\p{sc=Han}/u.test(part))
      return letters.length > 1 ? letters.slice(1).map((second, at) => `${letters[at]}${second}`) : letters;
    const stem = letters.join('').replace(/(?<=.{4})(ies|ing|ed|es|[esy])$/i, '');
    return [`${stem}(?:ies|ing|ed|es|[esy])?`];
  });
  // Looking ahead finds those that overlap, too.
  return words.length > 0
    ? new RegExp(`(?=(${words.sort((a, b) => b.length - a.length).join('|')}))`, 'giu')
    : null;
}

/** In order, and apart. */
export function marksIn(text: string, pattern: RegExp | null): Marks {
  const marks: Marks = [];
  for (const { index, 1: word = '' } of pattern ? text.matchAll(pattern) : []) {
    const last = marks.at(-1);
    if (last && index <= last[1]) last[1] = Math.max(last[1], index + word.length);
    else marks.push([index, index + word.length]);
  }
  return marks;
}

/** The start of a text on one line or, if its first match would be out of view, the part from just before that. */
export function previewOf(whole: string, pattern: RegExp | null): string {
  const text = whole.slice(0, pattern ? PREVIEW.searched : PREVIEW.size).replace(/\s+/g, ' ');
  const at = pattern ? text.search(pattern) : 0;
  if (at < PREVIEW.inView) return text.slice(0, PREVIEW.size);
  const lead = [...text.slice(0, at)].slice(-PREVIEW.lead).join('');
  return `…${lead}${text.slice(at, at + PREVIEW.size)}`;
}

/** The start of the `size` lines in a row that have the most marks, with at most one line before the first. */
export function bestStart(marks: Marks[], size: number): number {
  const worth = (from: number) => marks.slice(from, from + size).reduce((sum, it) => sum + it.length, 0);
  let best = 0;
  for (let from = 1; from + size <= marks.length; from++) if (worth(from) > worth(best)) best = from;
  const first = marks.findIndex((it, at) => at >= best && it.length > 0);
  return Math.max(best, Math.min(first - 1, marks.length - size));
}

/** Such as `retry`, `Router::nest` or `Flask.run()`, as the name to look up. */
export function symbolIn(query: string): string | undefined {
  return /^([\p{L}_$][\p{L}\p{N}_$]*(?:(?:::|[.#])[\p{L}\p{N}_$]+)*)(?:\(\))?$/u.exec(query.trim())?.[1];
}
