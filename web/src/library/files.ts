// The libraries' files: where each is in the cockpit, reading and writing it, and what is typed but not saved.

import type { UseQueryResult } from '@tanstack/react-query';
import { call } from '../protocol/client';
import type {
  LibraryEntry,
  LibraryFile,
  LibraryKind,
  WorkflowSource,
  WorkspaceView,
} from '../protocol/generated';
import { queries, refresh, useCall } from '../protocol/queries';
import { records } from '../state/records';

export const KINDS: LibraryKind[] = ['workflow', 'stage', 'hook', 'template'];
/** In the order in which a name is looked up. */
export const SOURCES: WorkflowSource[] = ['project', 'user', 'built-in'];
/** The daemon does not watch these files, so a page that shows one asks again. */
const LIVE = { refetchInterval: 2000, refetchOnWindowFocus: true };

export interface Key {
  kind: LibraryKind;
  source: WorkflowSource;
  name: string;
  folder: string | null;
}

export function keyOf({ kind, source, name }: Omit<Key, 'folder'>, workspace?: WorkspaceView): Key {
  return { kind, source, name, folder: source === 'project' ? (workspace?.folder ?? null) : null };
}

export function identify({ kind, source, name, folder }: Key): string {
  return JSON.stringify([kind, source, name, folder]);
}

/** The name is in the query, where any character is safe. */
export function addressOf({ kind, source, name }: Omit<Key, 'folder'>, workspace?: WorkspaceView): string {
  const query = new URLSearchParams({
    name,
    ...(source === 'project' && workspace && { workspace: workspace.id }),
  });
  return `/library/${kind}s/${source}?${query}`;
}

export function useEntries(workspace?: WorkspaceView): UseQueryResult<LibraryEntry[]> {
  return useCall('library/list', { folder: workspace?.folder ?? null }, { ...LIVE, refetchInterval: 5000 });
}

export function useFile(key: Key): UseQueryResult<LibraryFile> {
  return useCall('library/read', key, key.source === 'built-in' ? {} : LIVE);
}

/** As the daemon compares names. */
export function isSame(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** For each name, the entry that a file of `source` means by it. It never looks in a nearer library than its own. */
export function visible(entries: LibraryEntry[], kind: LibraryKind, source: WorkflowSource): LibraryEntry[] {
  const all = SOURCES.slice(SOURCES.indexOf(source)).flatMap((from) =>
    entries.filter((it) => it.kind === kind && it.source === from),
  );
  return all.filter((entry) => all.find(({ name }) => isSame(name, entry.name)) === entry);
}

export interface Draft {
  text: string;
  /** Of the file that it began from. */
  digest: string;
}

export const drafts = records<Draft | null>('library-draft', 1, null);

/** The lists are asked for again, and so is a file that refuses, so that the next try builds on what it says now. */
export async function write(
  key: Key,
  text: string,
  digest: string | null,
  was?: string,
): Promise<LibraryFile> {
  const queryKey = ['library/read', key];
  try {
    const file = await call('library/write', { ...key, text, digest, was });
    await queries.cancelQueries({ queryKey });
    queries.setQueryData(queryKey, file);
    return file;
  } catch (error) {
    await queries.invalidateQueries({ queryKey });
    throw error;
  } finally {
    void refresh('library/list', 'library/check', 'workflow/list');
  }
}

/** Gives the path of the copy that the daemon keeps. */
export async function erase(key: Key): Promise<string> {
  const { kept } = await call('library/delete', key);
  drafts.set(identify(key), null);
  void refresh('library/list', 'workflow/list');
  return kept;
}
