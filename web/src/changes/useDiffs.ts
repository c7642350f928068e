// Fetches the diffs that are wanted, a few at a time, and keeps comments on their lines. A diff stays until a newer
// one is ready, so that nothing flashes.

import { useEffect, useState } from 'react';
import { useStore } from 'zustand';
import { languageOf } from '../code/language';
import { call } from '../protocol/client';
import type { PlaceId } from '../protocol/generated';
import { showError, toast } from '../ui/toast';
import { changeComments } from './comments';
import { parseDiff } from './diff';
import { type Entry, type Group, idOf } from './entries';
import { follow } from './excerpt';
import type { Comment } from './feedback';
import { t } from './messages';
import { reveal, type Review } from './review';
import type { Fetched } from './rows';

export interface Want {
  entry: Entry;
  whole: boolean;
}

const AT_ONCE = 3;
const ALL_LINES = 10_000_000;

async function fetchDiff(of: PlaceId, { entry, whole }: Want): Promise<Fetched> {
  const { project, from, to } = entry.project;
  const { version, path, from: old_path, added, removed } = entry.file;
  try {
    const context = whole ? ALL_LINES : null;
    const answer =
      added === 0 && removed === 0
        ? ({ type: 'text', hunks: '' } as const)
        : await call('change/diff', { of, project, from, to, path, old_path, context });
    if (answer.type !== 'text') return { version, whole, ...answer };
    return { version, whole, type: 'text', diff: await parseDiff(answer.hunks, languageOf(path), whole) };
  } catch (error) {
    return { version, whole, type: 'failed', error };
  }
}

/** Gives the function that says what is wanted now, most urgent first. */
function loader(review: Review): (wants: Want[]) => void {
  const busy = new Set<string>();
  let wanted: Want[] = [];
  const isLacking = ({ entry, whole }: Want) => {
    const known = review.getState().fetched.get(entry.id);
    return !busy.has(entry.id) && (known?.version !== entry.file.version || (whole && !known.whole));
  };
  const load = async (want: Want) => {
    const { id } = want.entry;
    busy.add(id);
    let fetched = await fetchDiff(review.of, want);
    if (want.whole && fetched.type !== 'text') {
      const cause = fetched;
      fetched = { ...(await fetchDiff(review.of, { ...want, whole: false })), whole: true };
      if (fetched.type === 'text') {
        if (cause.type === 'failed') showError(cause.error);
        else toast(t('wholeTooLarge'));
        reveal(review, id, null);
      }
    }
    busy.delete(id);
    review.setState((state) => ({ fetched: new Map(state.fetched).set(id, fetched) }));
    start();
  };
  const start = () => {
    for (const want of wanted) if (busy.size < AT_ONCE && isLacking(want)) void load(want);
  };
  return (wants) => {
    wanted = wants;
    start();
  };
}

export function useDiffs(review: Review, wants: Want[]): void {
  const [want] = useState(() => loader(review));
  const fetched = useStore(review, (state) => state.fetched);
  useEffect(() => {
    want(wants);
    return () => want([]);
  }, [want, wants, fetched]);
}

/** Has the file's diff fetched again. */
export function forget(review: Review, id: string): void {
  const fetched = new Map(review.getState().fetched);
  fetched.delete(id);
  review.setState({ fetched });
}

const followed = new WeakMap<Comment, Fetched>();

/** It heeds only new diffs, not new comments: two tabs with different diffs would undo each other for ever. */
export function useFollowing(review: Review, groups: Group[], entries: ReadonlyMap<string, Entry>): void {
  const all = useStore(review, (state) => state.fetched);
  useEffect(() => {
    const settle = (comment: Comment): Comment => {
      const id = idOf(comment.project, comment.path);
      const [entry, fetched] = [entries.get(id), all.get(id)];
      const become = (on: Comment['on'], outdated: boolean) =>
        outdated === comment.outdated && JSON.stringify(on) === JSON.stringify(comment.on)
          ? comment
          : { ...comment, on, outdated };
      if (!entry) {
        const project = groups.find((group) => group.project.project === comment.project)?.project;
        const isUnknown = project && (project.problem || project.file_count > project.files.length);
        return isUnknown ? comment : become(comment.on, true);
      }
      if (!comment.on) return become(null, false);
      if (fetched?.version !== entry.file.version || fetched.type === 'failed') return comment;
      if (followed.get(comment) === fetched || (comment.on.far && !fetched.whole)) return comment;
      followed.set(comment, fetched);
      const on = fetched.type === 'text' ? follow(fetched.diff, comment.on) : null;
      return become(on ?? comment.on, !on);
    };
    changeComments(review.of, (comments) => comments.map(settle));
  }, [review, groups, entries, all]);
}
