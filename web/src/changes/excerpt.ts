// Ties a comment to lines of a diff, and finds them again when the diff has changed.

import { type Diff, isOn, type Line } from './diff';
import type { Excerpt, Side, Spot } from './feedback';

/** Lines by their indexes, in either order. With a side, only those that it has. */
export interface Span {
  first: number;
  last: number;
  side: Side | null;
}

const MAX_QUOTED = { lines: 200, characters: 500 };

function clip({ text }: Line): string {
  return text.length > MAX_QUOTED.characters
    ? `${text.slice(0, MAX_QUOTED.characters).toWellFormed()}…`
    : text;
}

export function covers({ first, last, side }: Span, line: Line): boolean {
  return Math.min(first, last) <= line.index && line.index <= Math.max(first, last) && isOn(line, side);
}

export function excerptOf(diff: Diff, span: Span): Excerpt | null {
  const [low, high] = [Math.min(span.first, span.last), Math.max(span.first, span.last)];
  const lines = diff.lines.slice(low, high + 1).filter((line) => isOn(line, span.side));
  const [first, last] = [lines[0], lines.at(-1)];
  if (!first || !last) return null;
  const side = span.side ?? (['new', 'old'] as const).find((it) => lines.every((line) => isOn(line, it)));
  const spot = (line: Line): Spot => {
    const its = side ?? (line.sign === '-' ? 'old' : 'new');
    return { side: its, line: line[its] };
  };
  const [from, to] = [spot(first), spot(last)];
  const beside = (line: Line, step: number) => {
    let at = line.index + step;
    while (diff.lines[at] && !isOn(diff.lines[at]!, side ?? null)) at += step;
    return diff.lines[at] ? clip(diff.lines[at]!) : null;
  };
  return {
    from,
    to,
    mixed: !side,
    count: lines.length,
    quote: lines.slice(0, MAX_QUOTED.lines).map((line) => line.sign + clip(line)),
    around: [beside(first, -1), beside(last, 1)],
    far: lines.some((line) => !line.near),
  };
}

/** Where an excerpt's numbers point, whatever the lines there now say. */
export function spanOf({ lines }: Diff, { from, to, mixed }: Excerpt): Span | null {
  const find = (spot: Spot) =>
    lines.findIndex((line) => line[spot.side] === spot.line && isOn(line, spot.side));
  const [first, last] = [find(from), find(to)];
  return first < 0 || last < 0 ? null : { first, last, side: mixed ? null : to.side };
}

/** The lines that read the same, and kept a neighbour or their number. `null` when there are none. */
export function follow(diff: Diff, excerpt: Excerpt): Excerpt | null {
  const side = excerpt.mixed ? null : excerpt.to.side;
  const lines = diff.lines.filter((line) => isOn(line, side));
  // A range across two hunks may have been chosen before the lines between them were fetched.
  const ends =
    search(lines, excerpt) ??
    search(
      lines.filter(({ near }) => near),
      excerpt,
    );
  return ends ? excerptOf(diff, { ...ends, side }) : null;
}

function search(lines: Line[], { from, count, quote, around }: Excerpt): Omit<Span, 'side'> | undefined {
  const texts = quote.map((line) => line.slice(1));
  const says = (at: number, text: string | null) => !!lines[at] && clip(lines[at]) === text;
  const matches = lines.flatMap((first, at) => {
    const last = lines[at + count - 1];
    if (!last || !texts.every((text, offset) => says(at + offset, text))) return [];
    const neighbours = Number(says(at - 1, around[0])) + Number(says(at + count, around[1]));
    const distance = Math.abs(first[from.side] - from.line);
    return neighbours > 0 || distance === 0
      ? [{ first: first.index, last: last.index, neighbours, distance }]
      : [];
  });
  return matches.sort((a, b) => b.neighbours - a.neighbours || a.distance - b.distance)[0];
}
