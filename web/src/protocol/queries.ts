// Requests as hooks, each with a loading and an error state.

import {
  QueryClient,
  useMutation,
  type UseMutationResult,
  useQuery,
  type UseQueryOptions,
  type UseQueryResult,
} from '@tanstack/react-query';
import { showError } from '../ui/toast';
import { call, useConnection } from './client';
import type { AgentStatus } from './generated';
import type { Method, Params, Result } from './link';

// The link itself waits for a connection and asks again.
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: 'always', refetchOnWindowFocus: false, gcTime: 60_000 },
    mutations: { networkMode: 'always' },
  },
});

useConnection.subscribe(({ status }, before) => {
  if (status === 'open' && before.status === 'lost') void queries.invalidateQueries();
});

export function useCall<M extends Method>(
  method: M,
  params: Params<M>,
  options?: Omit<UseQueryOptions<Result<M>>, 'queryKey' | 'queryFn'>,
): UseQueryResult<Result<M>> {
  return useQuery({
    queryKey: [method, params],
    queryFn: ({ signal }) => call(method, params, signal),
    ...options,
  });
}

/** Asks again for everything that is shown of these methods. */
export async function refresh(...methods: Method[]): Promise<void> {
  await Promise.all(methods.map((method) => queries.invalidateQueries({ queryKey: [method] })));
}

/** Something that a person sets going. A failure shows as a toast, unless the caller shows `error` itself. */
export function useAction<Input = void, Output = unknown>(
  act: (input: Input) => Promise<Output>,
  { inline = false }: { inline?: boolean } = {},
): UseMutationResult<Output, Error, Input> {
  return useMutation<Output, Error, Input>({ mutationFn: act, onError: inline ? undefined : showError });
}

/** Looking for agents starts their programs, so the answer is kept for a while. */
export function useAgents(): UseQueryResult<AgentStatus[]> {
  return useCall('agent/list', { updates: false }, { staleTime: 300_000 });
}

/** Gives the maker's name for an agent's id. */
export function useAgentName(): (id: string) => string {
  const { data } = useAgents();
  return (id) => data?.find((agent) => agent.id === id)?.name ?? id;
}
