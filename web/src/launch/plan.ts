// Asks the daemon what a start would do, and what it would first need from the person.

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { call } from '../protocol/client';
import type { RunPreview } from '../protocol/generated';
import { CallError, type Params } from '../protocol/link';

export type Request = Params<'run/plan'>;

export interface Plan {
  /** Absent until the project is trusted. */
  preview: RunPreview | null;
  /** Which changes the person must include or leave out. */
  dirty: string | null;
}

/** Planning runs git, so it waits for a pause in the typing. */
const PAUSE_MS = 250;

async function plan(request: Request, signal: AbortSignal): Promise<Plan> {
  try {
    return { preview: await call('run/plan', { ...request, lenient: true }, signal), dirty: null };
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    if (error.reason === 'untrusted') return { preview: null, dirty: null };
    if (error.reason !== 'dirty' || request.dirty) throw error;
    return { ...(await plan({ ...request, dirty: 'omit' }, signal)), dirty: error.message };
  }
}

function isSameWorkflow(one: string, other: string): boolean {
  const [a, b] = [one, other].map((it) => JSON.parse(it) as Request | null);
  return a?.workflow === b?.workflow && a?.folder === b?.folder;
}

/** `latest`, once it has stopped changing. `isOutdated` says when there is no use in waiting. */
export function useSettled(latest: string, isOutdated?: (settled: string) => boolean): string {
  const [settled, settle] = useState(latest);
  if (isOutdated?.(settled)) settle(latest);
  useEffect(() => {
    const timer = setTimeout(() => settle(latest), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [latest]);
  return settled;
}

/** The last plan stays until the next is there, unless it is of another workflow. */
export function usePlan(request: Request | null, task = 'task'): UseQueryResult<Plan> {
  // The task decides only the advice and what `auto` stands for, but a workflow may insist on one.
  const latest = JSON.stringify(request && { ...request, task });
  const settled = useSettled(latest, (settled) => !isSameWorkflow(latest, settled));
  return useQuery({
    queryKey: ['run/plan', settled],
    queryFn: ({ signal }) => plan(JSON.parse(settled) as Request, signal),
    enabled: settled !== 'null',
    placeholderData: (last, query) =>
      query && isSameWorkflow(query.queryKey[1]!, settled) ? last : undefined,
    gcTime: 0,
  });
}
