// The comments on a place's changes, which this browser keeps until they are sent.

import { useMemo } from 'react';
import type { PlaceId } from '../protocol/generated';
import { records } from '../state/records';
import type { Comment } from './feedback';

export { type Comment, feedbackText } from './feedback';

const stored = records<Comment[]>('comments', 1, []);
/** What is typed and not yet saved, by comment. */
export const drafts = records<string | null>('comment-draft', 1, null);

/** What is to be sent with the comments, by place. */
export const notes = records('review-note', 1, '');

/** Those that are saved. */
export function useComments(of: PlaceId): Comment[] {
  const all = useAllComments(of);
  return useMemo(() => all.filter((comment) => comment.text), [all]);
}

/** With those that are being written. */
export function useAllComments(of: PlaceId): Comment[] {
  return stored.useRecord(of)[0];
}

export function changeComments(of: PlaceId, change: (all: Comment[]) => Comment[]): void {
  const before = stored.get(of);
  const after = change(before);
  if (after.length === before.length && after.every((comment, at) => comment === before[at])) return;
  stored.set(of, after.length > 0 ? after : null);
  const kept = new Set(after.map(({ id }) => id));
  for (const { id } of before) if (!kept.has(id)) drafts.set(id, null);
}

/** Forgets those that were `sent`, or all that are saved. One that is still being written stays. */
export function clearComments(of: PlaceId, sent?: Comment[]): void {
  const isSent = ({ id, text }: Comment) => sent?.some((it) => it.id === id && it.text === text) ?? !!text;
  changeComments(of, (all) => all.filter((comment) => !isSent(comment)));
}
