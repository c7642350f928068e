// All that a list of diffs shows of some projects' changes: their files, with the comments and findings on them.

import { useMemo } from 'react';
import type { Finding, ProjectChanges } from '../protocol/generated';
import { useAllComments } from './comments';
import { type Entry, filtered, type Group, groupsOf, idOf } from './entries';
import type { Comment } from './feedback';
import { useFindings } from './findings';
import { isViewed, useReview, useReviewState, viewedMarks } from './review';
import { type Layout, layOut } from './rows';

export interface Listing {
  all: Group[];
  entries: Entry[];
  byId: ReadonlyMap<string, Entry>;
  /** What the filter leaves. */
  groups: Group[];
  listed: Entry[];
  /** The files that are listed and not folded, in order. */
  open: Entry[];
  comments: ReadonlyMap<string, Comment[]>;
  findings: ReadonlyMap<string, Finding[]>;
  /** Those that have comments. They are fetched wherever they are, so that what is sent has true line numbers. */
  commented: [Entry, Comment[]][];
  /** The ids of files that have comments or findings, and no changes. */
  strays: string[];
  layout: Layout;
}

interface Options {
  filter?: string;
  split?: boolean;
  /** `projects` are only some of the place's, so what is said of other files belongs elsewhere. */
  isPart?: boolean;
}

export function useListing(projects: ProjectChanges[], options: Options): Listing {
  const { filter = '', split = false, isPart = false } = options;
  const { of } = useReview();
  const [marks] = viewedMarks.useRecord(of);
  const fetched = useReviewState((state) => state.fetched);
  const revealed = useReviewState((state) => state.revealed);
  const folds = useReviewState((state) => state.folds);
  const written = useAllComments(of);
  const findings = useFindings(of);

  const all = useMemo(() => groupsOf(projects), [projects]);
  const entries = useMemo(() => all.flatMap((group) => group.entries), [all]);
  const byId = useMemo(() => new Map(entries.map((entry) => [entry.id, entry])), [entries]);
  const groups = useMemo(() => filtered(all, filter), [all, filter]);
  const listed = useMemo(() => groups.flatMap((group) => group.entries), [groups]);
  const open = useMemo(
    () =>
      listed.filter((entry) => {
        const own = folds.get(entry.id);
        return !(own?.version === entry.file.version ? own.folded : isViewed(marks, entry));
      }),
    [listed, folds, marks],
  );
  const comments = useMemo(() => Map.groupBy(written, ({ project, path }) => idOf(project, path)), [written]);
  const commented = useMemo(
    () =>
      [...comments].flatMap(([id, its]): Listing['commented'] =>
        byId.has(id) ? [[byId.get(id)!, its]] : [],
      ),
    [comments, byId],
  );
  const strays = useMemo(
    () => [...new Set([...comments.keys(), ...findings.keys()])].filter((id) => !isPart && !byId.has(id)),
    [comments, findings, byId, isPart],
  );
  const layout = useMemo(() => {
    const unfolded = new Set(open);
    const isFolded = (entry: Entry) => !unfolded.has(entry);
    return layOut(groups, strays, { split, fetched, revealed, comments, findings, isFolded });
  }, [groups, strays, split, fetched, revealed, comments, findings, open]);
  return { all, entries, byId, groups, listed, open, comments, findings, commented, strays, layout };
}
