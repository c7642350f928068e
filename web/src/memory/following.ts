// Keeps up with one learning while agents and terminals change it. An edit on a branch gives it a new id.

import { useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { call } from '../protocol/client';
import type { Learning } from '../protocol/generated';
import { amend, useAddress } from './address';
import { FRESH } from './queries';

const BATCH = 200;

export const hasExpired = ({ expires_at }: Learning, now: number): boolean =>
  expires_at !== null && expires_at <= now;

/** What has become of the learning `id`, or `null` if it is deleted. */
export async function latestOf(folder: string, id: string, known?: Learning): Promise<Learning | null> {
  const find = async (all: boolean, namespace: string | null, fits: (it: Learning) => boolean) => {
    for (let offset = 0; ; offset += BATCH) {
      const among = { folder, namespace, tags: [], all, only_stale: false, limit: BATCH, offset };
      const { learnings, total } = await call('memory/list', among);
      const found = learnings.find(fits);
      if (found ?? offset + BATCH >= total) return found ?? null;
    }
  };
  const same = await find(true, known?.namespace ?? null, (it) => it.id === id);
  if (same && !same.is_replaced) return same;
  // Everyone's text is still stored after this branch has replaced or deleted it.
  const last = same ?? known;
  if (!last) return null;
  return find(false, last.namespace, ({ key, aliases }) => [key, ...aliases].includes(last.key));
}

/** The one that the address names, also when it is not among those `shown`; and what opens one that was just saved. */
export function useOpenLearning(
  folder: string,
  shown: Learning[] | undefined,
): [Learning | undefined, (saved: Learning) => void] {
  const id = useAddress().get('id');
  const [held, hold] = useState<Learning>();
  const known = held?.id === id ? held : undefined;
  const listed = shown?.find((it) => it.id === id);
  const isElsewhere = !!id && !!shown && !listed;
  const { data } = useQuery({
    ...FRESH,
    // Under this method, so that it is refreshed with the lists.
    queryKey: ['memory/list', folder, id, isElsewhere],
    queryFn: () => latestOf(folder, id, known),
    enabled: isElsewhere,
    gcTime: 0,
  });
  const found = listed ?? data;
  if (found && found !== held && (held?.id !== found.id || held.updated_at <= found.updated_at)) hold(found);
  const successor = found && found.id !== id ? found.id : undefined;
  useEffect(() => {
    if (successor) amend({ id: successor });
  }, [successor]);
  return [found === null ? undefined : (known ?? found), hold];
}
