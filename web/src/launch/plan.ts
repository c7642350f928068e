// Asks the daemon what a start would do, and what it would first need from the person.

import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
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
    return { preview: await call('run/plan', request, signal), dirty: null };
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    if (error.reason === 'untrusted') return { preview: null, dirty: null };
    if (error.reason !== 'dirty' || request.dirty) throw error;
    return { ...(await plan({ ...request, dirty: 'omit' }, signal)), dirty: error.message };
  }
}

export function usePlan(request: Request | null): UseQueryResult<Plan> {
  // The task decides nothing in a plan, but a workflow may insist on one.
  const latest = JSON.stringify(request && { ...request, task: 'task' });
  const [settled, settle] = useState(latest);
  useEffect(() => {
    const timer = setTimeout(() => settle(latest), settled === 'null' ? 0 : PAUSE_MS);
    return () => clearTimeout(timer);
  }, [latest, settled]);
  return useQuery({
    queryKey: ['run/plan', settled],
    queryFn: ({ signal }) => plan(JSON.parse(settled) as Request, signal),
    enabled: settled !== 'null',
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
