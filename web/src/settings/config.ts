// The person's config.yaml, for the forms to show and change.

import type { UseQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import { create } from 'zustand';
import { may } from '../hosts/here';
import { call } from '../protocol/client';
import type { SettingsView } from '../protocol/generated';
import type { Method } from '../protocol/link';
import { queries, refresh, useCall } from '../protocol/queries';
import { dataOf, edit, type Path, type Value, valueAt } from './document';

const KEY = ['settings/read', {}];

export function useSettings(): UseQueryResult<SettingsView> {
  return useCall('settings/read', {}, { refetchOnWindowFocus: true, staleTime: 1000, enabled: may('full') });
}

export interface Config {
  /** `undefined` when the key is absent or blank. */
  text: (...path: Path) => string | undefined;
  list: (...path: Path) => string[];
  keys: (...path: Path) => string[];
}

export function useConfig(): Config {
  const source = useSettings().data?.text ?? '';
  return useMemo(() => {
    const data = dataOf(source);
    return {
      text(...path) {
        const value = valueAt(data, path);
        return typeof value === 'string' || typeof value === 'boolean' ? String(value) : undefined;
      },
      list(...path) {
        const value = valueAt(data, path);
        return Array.isArray(value) ? value.map(String) : [];
      },
      keys: (...path) => Object.keys(valueAt(data, path) ?? {}),
    };
  }, [source]);
}

/** After a refusal the file is read again, so that the next try builds on what it says now. */
export async function write(text: string, digest: string): Promise<void> {
  const before = queries.getQueryData<SettingsView>(KEY);
  try {
    const view = await call('settings/write', { text, digest });
    await queries.cancelQueries({ queryKey: KEY });
    queries.setQueryData(KEY, view);
  } catch (error) {
    await refresh('settings/read');
    throw error;
  }
  const [was, is] = [dataOf(before?.text ?? ''), dataOf(text)];
  const ifChanged = (key: string, ...methods: Method[]) => {
    const isSame = JSON.stringify(valueAt(was, [key])) === JSON.stringify(valueAt(is, [key]));
    if (before?.problem || !isSame) void refresh(...methods);
  };
  ifChanged('agents', 'agent/list', 'meter/read');
  ifChanged('agent', 'model/list');
  ifChanged('catalogues', 'skill/search', 'meter/list');
}

let saving: Promise<unknown> = Promise.resolve();

/** Saves go one at a time, each on the text that the last one left. */
export function save(path: Path, value: Value): Promise<void> {
  const saved = saving.then(async () => {
    const { text, digest } = queries.getQueryData<SettingsView>(KEY) ?? (await call('settings/read', {}));
    await write(edit(text, path, value), digest);
  });
  saving = saved.catch(() => {});
  return saved;
}

/** What is typed and not saved. It outlasts a move to another page, but is not stored, since it may hold a key. */
const useDrafts = create<Record<string, unknown>>(() => ({}));

export function useDraft<T = string>(name: string): [T | undefined, (draft: T | undefined) => void] {
  return [useDrafts((all) => all[name] as T | undefined), (draft) => useDrafts.setState({ [name]: draft })];
}

addEventListener('beforeunload', (event) => {
  if (Object.values(useDrafts.getState()).some(Boolean)) event.preventDefault();
});
