// The state of one review that its many rows share, and what they can do to it.

import { createContext, use } from 'react';
import { createStore, type StoreApi, useStore } from 'zustand';
import { newCommand } from '../protocol/client';
import type { PlaceId } from '../protocol/generated';
import { records } from '../state/records';
import { changeComments, drafts } from './comments';
import { type Entry, idOf } from './entries';
import { excerptOf, type Span, spanOf } from './excerpt';
import type { Comment, Excerpt } from './feedback';
import type { Diff } from './diff';
import type { Fetched, Range } from './rows';

export interface Selection extends Span {
  owner: string;
  diff: Diff;
}

interface State {
  fetched: ReadonlyMap<string, Fetched>;
  /** The unchanged lines that were asked for. */
  revealed: ReadonlyMap<string, Range[]>;
  /** Folds by hand, which last for one version of a file. Without one, a viewed file is folded. */
  folds: ReadonlyMap<string, { version: string; folded: boolean }>;
  selection: Selection | null;
  /** The file at the top of the screen. */
  current: string | null;
  /** The comment whose field is to take the focus. */
  opened: string | null;
}

export interface Review extends StoreApi<State> {
  of: PlaceId;
}

export function createReview(of: PlaceId): Review {
  const maps = { fetched: new Map(), revealed: new Map(), folds: new Map() };
  return { of, ...createStore<State>(() => ({ ...maps, selection: null, current: null, opened: null })) };
}

export const ReviewContext = createContext<Review | null>(null);

export function useReview(): Review {
  return use(ReviewContext)!;
}

export function useReviewState<T>(select: (state: State) => T): T {
  return useStore(useReview(), select);
}

/** The version of each file that was marked as viewed. */
export const viewedMarks = records<Record<string, string>>('viewed', 1, {});

export function isViewed(marks: Record<string, string>, { id, file }: Entry): boolean {
  return marks[id] === file.version;
}

export function fold(review: Review, entries: Entry[], folded: boolean): void {
  const folds = new Map(review.getState().folds);
  for (const { id, file } of entries) folds.set(id, { version: file.version, folded });
  review.setState({ folds });
}

export function markViewed(review: Review, entry: Entry, viewed: boolean): void {
  const marks = { ...viewedMarks.get(review.of), [entry.id]: entry.file.version };
  if (!viewed) delete marks[entry.id];
  viewedMarks.set(review.of, Object.keys(marks).length > 0 ? marks : null);
  fold(review, [entry], viewed);
}

/** `null` hides them all again. */
export function reveal(review: Review, owner: string, range: Range | null): void {
  const revealed = new Map(review.getState().revealed);
  if (range) revealed.set(owner, [...(revealed.get(owner) ?? []), range]);
  else revealed.delete(owner);
  review.setState({ revealed });
}

/** Opens a field for a new comment. Any other that is still blank closes. */
export function beginComment(review: Review, owner: string, on: Excerpt | null): void {
  const [project = '', path = ''] = owner.split('\0');
  const comment: Comment = { id: newCommand(), project, path, on, text: '', outdated: false };
  review.setState({ selection: null, opened: comment.id });
  changeComments(review.of, (all) => [...all.filter(({ id, text }) => text || drafts.get(id)), comment]);
}

/** With `extend`, the new comment that is open in that file grows to these lines, if there is one. */
export function commentOn(review: Review, { owner, diff, ...span }: Selection, extend: boolean): void {
  let open: Comment | undefined;
  changeComments(review.of, (all) => {
    open = all.findLast((it) => extend && !it.text && it.on && idOf(it.project, it.path) === owner);
    const old = open?.on && spanOf(diff, open.on);
    if (!old) open = undefined;
    if (!old) return all;
    const [first, last] = span.last < old.first ? [span.last, old.last] : [old.first, span.last];
    const on = excerptOf(diff, { first, last, side: span.side && (old.side ?? span.side) });
    return all.map((comment) => (comment === open ? { ...comment, on } : comment));
  });
  if (open) review.setState({ selection: null, opened: open.id });
  else beginComment(review, owner, excerptOf(diff, span));
}
