// A run that is looked at again whenever the person comes back, perhaps from editing its files.

import { useEffect } from 'react';
import type { RunView } from '../protocol/generated';
import { type Loadable, useRun } from '../protocol/watches';

/** How many components show each run, by its `refetch`, so that one return asks once. */
const shown = new Map<() => unknown, number>();
addEventListener('focus', () => shown.forEach((_, refetch) => refetch()));

export function useFreshRun(id: string | null): Loadable<RunView> {
  const run = useRun(id);
  const { refetch } = run;
  useEffect(() => {
    shown.set(refetch, (shown.get(refetch) ?? 0) + 1);
    return () => {
      const others = (shown.get(refetch) ?? 1) - 1;
      if (others > 0) shown.set(refetch, others);
      else shown.delete(refetch);
    };
  }, [refetch]);
  return run;
}
