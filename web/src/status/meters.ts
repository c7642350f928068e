// The meters' readings, asked for again when the daemon would have new ones.

import type { UseQueryResult } from '@tanstack/react-query';
import type { MeterReading } from '../protocol/generated';
import { useCall } from '../protocol/queries';

/** For a request that is about no project, with the catalogues of the settings. */
export const NOWHERE = { folder: '/', catalogues: [] as string[], refresh: false };

const WAIT_MS = { least: 15_000, most: 3_600_000 };

/** A built-in meter whose agent is missing still has a reading, which is always due. */
export function hasSource({ name, message }: MeterReading): boolean {
  return message !== `${name} is not installed`;
}

function wait({ state }: { state: { data?: MeterReading[]; dataUpdatedAt: number } }): number {
  const gaps = state.data?.filter(hasSource).map((it) => it.next_at - state.dataUpdatedAt) ?? [];
  return Math.max(Math.min(...gaps, WAIT_MS.most), WAIT_MS.least);
}

/** The timer rests while the page is hidden, and what fell due meanwhile is asked for when it shows again. */
export function useMeters(): UseQueryResult<MeterReading[]> {
  return useCall('meter/read', NOWHERE, {
    staleTime: wait,
    refetchInterval: wait,
    refetchOnWindowFocus: true,
  });
}
