// The schedules, their latest executions and the workers, which the daemon sends again at each change.

import { useQuery } from '@tanstack/react-query';
import { call, link } from '../protocol/client';
import type { Change, ScheduleBoard } from '../protocol/generated';
import { type Loadable, type Start, useWatch } from '../protocol/watches';

const board = (): Start<ScheduleBoard> => (show, error) => {
  const change = (it: Change) => it.method === 'schedule/changed' && show(it.params);
  return link.watch('schedule/watch', {}, { snapshot: show, change, error });
};

export function useBoard(): Loadable<ScheduleBoard> {
  return useWatch('schedules', board);
}

/** Has the daemon look for schedules in the files of `folders`: now, and whenever the person comes back from their editor. */
export function useFreshFiles(folders: string[]): void {
  useQuery({
    queryKey: ['schedule/list', folders],
    // What it finds comes with the board. A folder that is gone shows there as its broken schedules.
    queryFn: ({ signal }) =>
      Promise.allSettled(folders.map((folder) => call('schedule/list', { folder }, signal))),
    refetchOnWindowFocus: true,
  });
}
