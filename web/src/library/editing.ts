// The file that is open, as every part of the editor sees it.

import { useQueries } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { call } from '../protocol/client';
import type { LibraryEntry, LibraryProblem, WorkspaceView } from '../protocol/generated';
import { isSame, type Key, keyOf, visible } from './files';
import { type Flow, flowOf, type Item, type Keys, textOf, without } from './model';

export interface Editing {
  at: Key;
  workspace?: WorkspaceView;
  entries: LibraryEntry[];
  text: string;
  problems: LibraryProblem[];
  readOnly: boolean;
  /** `change` gets the latest text, which after a wait may be newer than `text`. */
  apply: (change: (text: string) => string) => void;
}

export const EditingContext = createContext<Editing | null>(null);

export function useEditing(): Editing {
  const editing = use(EditingContext);
  if (!editing) throw new Error('No file of the library is open.');
  return editing;
}

export interface Origin {
  /** Absent for a stage that the library no longer lists. */
  entry?: LibraryEntry;
  /** Absent until they are read. */
  keys?: Keys;
}

/** Gives the library's stage that a workflow's stage refers to. */
export function useOrigins(flow: Flow): (stage: Item) => Origin | undefined {
  const { at, workspace, entries } = useEditing();
  const [inReach, shipped] = [visible(entries, 'stage', at.source), visible(entries, 'stage', 'built-in')];
  const entryOf = (reference: string) => {
    const name = reference.replace(/^builtin:/, '');
    return (name === reference ? inReach : shipped).find((it) => isSame(it.name, name));
  };
  const used = [...new Set(flow.stages.flatMap(({ keys }) => entryOf(textOf(keys.stage)) ?? []))];
  const files = useQueries({
    queries: used.map((entry) => {
      const key = keyOf(entry, workspace);
      return {
        queryKey: ['library/read', key],
        queryFn: () => call('library/read', key),
        refetchOnWindowFocus: true,
      };
    }),
    combine: readAll,
  });
  return ({ list, keys }) => {
    if (list !== 'stages' || !textOf(keys.stage)) return undefined;
    const entry = entryOf(textOf(keys.stage));
    const base = entry && files[used.indexOf(entry)];
    // A model belongs to one agent, so it is not inherited by another.
    const isOtherAgent = 'use' in keys && !isSame(textOf(keys.use), textOf(base?.use));
    return { entry, keys: base && isOtherAgent ? without(base, 'model') : base };
  };
}

/** Outside the hook, so that the files are parsed only when they change. */
function readAll(results: { data?: { text: string } }[]): (Keys | undefined)[] {
  return results.map(({ data }) => data && flowOf(data.text)?.keys);
}
