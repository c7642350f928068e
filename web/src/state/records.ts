// Small things that this browser keeps for each chat, run or file, such as drafts. They survive a reload.

import { useCallback, useSyncExternalStore } from 'react';
import { hostScoped } from '../remote/current';

export interface Records<T> {
  get: (key: string) => T;
  /** `null` forgets it. */
  set: (key: string, value: T | null) => void;
  keys: () => string[];
  useRecord: (key: string) => [T, (value: T | null) => void];
}

/** Matters of taste, which hold on every host. All else is kept for each host, since their ids are alike. */
const SHARED = ['pane', 'diff-style', 'preview-style'];

/** Each record is an entry of its own in the browser's storage, so that two tabs never overwrite each other's. */
export function records<T>(name: string, version: number, absent: T): Records<T> {
  const plain = `flowsmith.${name}.${version}.`;
  const prefix = SHARED.includes(name) ? plain : hostScoped(plain);
  const known = new Map<string, T>();
  const listeners = new Set<() => void>();
  const tell = () => listeners.forEach((listener) => listener());
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  addEventListener('storage', ({ key }) => {
    if (key?.startsWith(prefix) && known.delete(key.slice(prefix.length))) tell();
  });

  const get = (key: string): T => {
    if (!known.has(key))
      known.set(key, (JSON.parse(localStorage.getItem(prefix + key) ?? 'null') as T | null) ?? absent);
    return known.get(key) as T;
  };
  const set = (key: string, value: T | null) => {
    known.set(key, value ?? absent);
    tell();
    try {
      if (value === null) localStorage.removeItem(prefix + key);
      else localStorage.setItem(prefix + key, JSON.stringify(value));
    } catch {
      // The storage is full. The record lasts as long as the page.
    }
  };
  const keys = () =>
    Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) ? [key.slice(prefix.length)] : []));
  function useRecord(key: string): [T, (value: T | null) => void] {
    return [useSyncExternalStore(subscribe, () => get(key)), useCallback((value) => set(key, value), [key])];
  }
  return { get, set, keys, useRecord };
}
