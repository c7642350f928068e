// Live views. However many components show one, the daemon is asked once.

import { useCallback, useSyncExternalStore } from 'react';
import { link } from './client';
import type { Change, Overview, RunView, SessionView, WorkspaceView } from './generated';

export interface Loadable<T> {
  data: T | undefined;
  error: Error | null;
  refetch: () => unknown;
}

type Show<T> = (view: T) => void;
export type Start<T> = (show: Show<T>, error: (error: Error) => void) => () => void;

interface Shared {
  state: Loadable<unknown>;
  listeners: Set<() => void>;
  stop: () => void;
}

/** A watch outlasts its last component by this long, so that moving between its pages shows no gap. */
const LINGER_MS = 2000;
const NOTHING: Loadable<never> = { data: undefined, error: null, refetch: () => {} };
const shared = new Map<string, Shared>();

function share<T>(start: Start<T>): Shared {
  const set = (change: Partial<Loadable<T>>) => {
    it.state = { ...it.state, ...change };
    it.listeners.forEach((listener) => listener());
  };
  const refetch = () => {
    it.stop();
    it.stop = start(
      (data) => set({ data, error: null }),
      (error) => set({ error }),
    );
  };
  const it: Shared = { state: { ...NOTHING, refetch }, listeners: new Set(), stop: () => {} };
  refetch();
  return it;
}

export function useWatch<T>(key: string | null | undefined, starter: (key: string) => Start<T>): Loadable<T> {
  const subscribe = useCallback(
    (listener: () => void) => {
      if (!key) return () => {};
      const it = shared.get(key) ?? share(starter(key));
      shared.set(key, it);
      it.listeners.add(listener);
      return () => {
        it.listeners.delete(listener);
        setTimeout(() => {
          if (it.listeners.size === 0 && shared.get(key) === it && shared.delete(key)) it.stop();
        }, LINGER_MS);
      };
    },
    [key, starter],
  );
  return useSyncExternalStore(subscribe, () => (shared.get(key ?? '')?.state ?? NOTHING) as Loadable<T>);
}

const overview = (): Start<Overview> => (show, error) => {
  const change = (it: Change) => it.method === 'overview/changed' && show(it.params);
  return link.watch('overview/watch', {}, { snapshot: show, change, error });
};

const run =
  (run: string): Start<RunView> =>
  (show, error) => {
    const change = (it: Change) => it.method === 'run/changed' && it.params.id === run && show(it.params);
    return link.watch('run/watch', { run }, { snapshot: show, change, error });
  };

const session =
  (session: string): Start<SessionView> =>
  (show, error) => {
    const change = (it: Change) =>
      it.method === 'session/changed' && it.params.id === session && show(it.params);
    return link.watch('session/watch', { session }, { snapshot: show, change, error });
  };

export function useOverview(): Loadable<Overview> {
  return useWatch('overview', overview);
}

/** `refetch` has the daemon look at the run's folders again, so that an edit shows as stale. */
export function useRun(id: string | null | undefined): Loadable<RunView> {
  return useWatch(id, run);
}

export function useSession(id: string | null | undefined): Loadable<SessionView> {
  return useWatch(id, session);
}

export function useWorkspace(id: string | null | undefined): WorkspaceView | undefined {
  return useOverview().data?.workspaces.find((workspace) => workspace.id === id);
}
