// What several of the page's tabs ask the daemon. Nothing here starts an index or a download unasked.

import type { UseMutationResult, UseQueryResult } from '@tanstack/react-query';
import { call } from '../protocol/client';
import type { IndexView, MemoryView } from '../protocol/generated';
import { refresh, useAction, useCall } from '../protocol/queries';

const POLL_MS = 1000;
/** Agents and terminals change these behind the page's back. */
export const FRESH = { refetchOnWindowFocus: true };

export function useStats(folder: string): UseQueryResult<MemoryView> {
  return useCall('memory/stats', { folder }, FRESH);
}

export function refreshLearnings(): Promise<void> {
  return refresh('memory/list', 'memory/search', 'memory/stats', 'memory/queue');
}

function isAtWork({ pending, vectors: { model, done, total } }: IndexView): boolean {
  return pending > 0 || model.state === 'downloading' || (model.state === 'ready' && done < total);
}

/** `null` for a folder that has never been indexed. It is asked again for as long as the index is at work. */
export function useIndex(folder: string, isBuilding = false): UseQueryResult<IndexView | null> {
  return useCall(
    'index/status',
    { folder },
    {
      ...FRESH,
      refetchInterval: ({ state: { data } }) => (isBuilding || !!(data && isAtWork(data))) && POLL_MS,
    },
  );
}

/** Its input says whether to forget what is stored first. */
export function useIndexing(folder: string): UseMutationResult<void, Error, boolean> {
  return useAction(async (rebuild: boolean) => {
    await call('index/refresh', { folder, rebuild });
    await refresh(
      'index/status',
      'index/search',
      'index/define',
      'index/outline',
      'index/tests',
      'index/map',
    );
  });
}
