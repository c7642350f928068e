// What waits on every host. The present host's overview is the page's own, and each other's comes over a link of its own.

import { useEffect, useMemo } from 'react';
import { create } from 'zustand';
import type { GateView, Overview } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { currentHost, type KnownHost, linkTo, useHosts } from '../remote/hosts';

export interface HostGate {
  host: KnownHost;
  gate: GateView;
}

/** The last that each other host has sent, by its key. It outlasts a lost link, so that a return is no news. */
export const useOtherOverviews = create<Partial<Record<string, Overview>>>(() => ({}));
const watches = new Map<string, () => void>();

function follow(hosts: KnownHost[]): void {
  for (const [key, stop] of watches) {
    if (hosts.some((host) => host.key === key && host.status !== 'revoked')) continue;
    stop();
    watches.delete(key);
    useOtherOverviews.setState({ [key]: undefined });
  }
  for (const { key, status } of hosts) {
    if (key === currentHost || status === 'revoked' || watches.has(key)) continue;
    const show = (overview?: Overview) => useOtherOverviews.setState({ [key]: overview });
    const stop = linkTo(key).watch(
      'overview/watch',
      {},
      {
        snapshot: show,
        change: (it) => it.method === 'overview/changed' && show(it.params),
        error: () => show(undefined),
      },
    );
    watches.set(key, stop);
  }
}

/** The present host's come first. Another host's are left out while it cannot be reached. */
export function useAllGates(): HostGate[] {
  const [hosts, own, others] = [useHosts((it) => it.hosts), useOverview().data, useOtherOverviews()];
  useEffect(() => follow(hosts), [hosts]);
  return useMemo(() => {
    const of = (host: KnownHost, overview?: Overview) =>
      overview?.gates.map((gate) => ({ host, gate })) ?? [];
    return [
      ...hosts
        .filter(({ key, status }) => key === currentHost && status !== 'revoked')
        .flatMap((host) => of(host, own)),
      ...hosts.filter(({ status }) => status === 'open').flatMap((host) => of(host, others[host.key])),
    ];
  }, [hosts, own, others]);
}
