// Asks GitHub about the issue that is typed on the launch card, and starts or takes up its run.

import { useQuery } from '@tanstack/react-query';
import { type Request, useSettled } from '../launch/plan';
import { call, newCommand } from '../protocol/client';
import type { IssueView, RunView } from '../protocol/generated';
import { type Loadable, useOverview } from '../protocol/watches';
import { toast } from '../ui/toast';
import { type IssueKind, issueNamed, type Named } from './kind';
import { t } from './messages';
import { type Obstacle, obstacleTo } from './standing';

export interface Lookup {
  kind: IssueKind;
  named: Named | null;
  /** Never that of a number that was typed before. */
  found: Loadable<IssueView>;
  obstacle: Obstacle | null;
}

/** The step of the `issue` workflow that reads CI and reviews. */
const FOLLOW = 'follow';

export function useLookup(
  kind: IssueKind | undefined,
  text: string,
  folder: string,
  onlyReads: boolean,
): Lookup | undefined {
  const named = kind ? issueNamed(text) : null;
  const params = { number: named?.number ?? 0, stories: kind === 'epic', folder };
  const isSettled = useSettled(String(params.number)) === String(params.number);
  // GitHub is asked again when the run of an issue starts, waits or ends.
  const runs = useOverview().data?.runs.filter(({ task }) => task.startsWith('#'));
  const { data, error, refetch } = useQuery({
    queryKey: ['issue/get', JSON.stringify(params), runs?.map((it) => [it.id, it.status, it.work])],
    queryFn: ({ signal }) => call('issue/get', params, signal),
    enabled: !!named && isSettled,
    placeholderData: (last, query) => (query?.queryKey[1] === JSON.stringify(params) ? last : undefined),
    gcTime: 0,
  });
  if (!kind) return undefined;
  const obstacle = named && data ? obstacleTo(data, named, kind, onlyReads) : null;
  return { kind, named, found: { data, error, refetch }, obstacle };
}

export async function startIssue({ kind, named }: Lookup, given: Request): Promise<RunView> {
  // The task holds no word of the issue's, since it reaches prompts unfenced.
  const request = { ...given, task: `#${named?.number ?? ''}` };
  if (kind === 'ticket') return call('run/start', { ...request, command: newCommand() });
  const way = kind === 'epic' ? { afresh: true } : { afresh: false, again: FOLLOW };
  const { how, run } = await call('run/ensure', { ...request, ...way });
  if (how !== 'started') toast(t(`how.${how}`, { run: run.id }));
  return run;
}
