// The sessions that the person began in their own terminal. Their hooks need no daemon, so there is nothing to watch.

import type { UseQueryResult } from '@tanstack/react-query';
import type { OutsideSession } from '../protocol/generated';
import { useCall } from '../protocol/queries';

export const LISTED = 30;
const POLL_MS = 3000;

/** The timer rests while the page is hidden. */
export function useOutside(): UseQueryResult<OutsideSession[]> {
  return useCall('outside/list', { limit: LISTED }, { refetchInterval: POLL_MS, refetchOnWindowFocus: true });
}
