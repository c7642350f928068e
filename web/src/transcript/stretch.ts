// The unbroken stretch of a transcript that is in memory, and how it grows and shrinks at its two ends.

import type { LogId, LogPage, TurnView } from '../protocol/generated';
import { span } from './fold';

/** Neighbouring pages of one log. There is at least one, though it may be empty. */
export interface Part {
  log: LogId;
  turn: TurnView | null;
  pages: LogPage[];
  /** The position of its first item. */
  origin: number;
}

/** The daemon's pages have about this size. */
export const PAGE_BYTES = 128 << 10;
export const NO_PAGE: LogPage = { items: [], start: 0, next: 0, ended: false };

export function firstPage(part: Part): LogPage {
  return part.pages[0] ?? NO_PAGE;
}

export function lastPage(part: Part): LogPage {
  return part.pages.at(-1) ?? NO_PAGE;
}

/** About how many bytes it holds. */
export function weight(parts: Part[]): number {
  const ofPart = (it: Part) =>
    2000 + (it.turn?.message.length ?? 0) + lastPage(it).next - firstPage(it).start;
  return parts.reduce((sum, part) => sum + ofPart(part), 0);
}

export function withEarlier(part: Part, page: LogPage): Part {
  return { ...part, pages: [page, ...part.pages], origin: part.origin - span(page.items) };
}

/** A live log comes a few items at a time, which gather into pages of the usual size. */
export function withLater(part: Part, page: LogPage): Part {
  const last = lastPage(part);
  const pages =
    page.next - last.start > PAGE_BYTES && last.items.length > 0
      ? [...part.pages, page]
      : part.pages.with(-1, { ...page, start: last.start, items: last.items.concat(page.items) });
  return { ...part, pages };
}

/** A place in the stretch. */
export interface Mark {
  log: LogId;
  at: number;
}

/** Without its first page, or `null` if that holds something from `keep` on. Without `keep`, only the last page stays. */
export function withoutFirst(parts: Part[], keep?: Mark): Part[] | null {
  const [part, ...rest] = parts;
  if (!part) return null;
  if (part.pages.length === 1) return rest.length > 0 && keep?.log !== part.log ? rest : null;
  const origin = part.origin + span(firstPage(part).items);
  if (keep?.log === part.log && keep.at < origin) return null;
  return [{ ...part, pages: part.pages.slice(1), origin }, ...rest];
}

/** Without its last page, or `null` if that holds something before `drop`. */
export function withoutLast(parts: Part[], drop?: Mark): Part[] | null {
  const part = parts.at(-1);
  if (!part) return null;
  if (part.pages.length === 1) return parts.length > 1 && drop?.log !== part.log ? parts.slice(0, -1) : null;
  const pages = part.pages.slice(0, -1);
  const end = pages.reduce((at, page) => at + span(page.items), part.origin);
  return drop?.log === part.log && drop.at > end ? null : parts.with(-1, { ...part, pages });
}
