// Who answers the next message: whom the person has picked, or else whoever got the last one.

import type { SessionView } from '../protocol/generated';
import { useAgents } from '../protocol/queries';
import { records } from '../state/records';
import { changeDraft, drafts, type Picks, picksOf } from './drafts';
import { type Outgoing, outbox, useDelivered } from './outbox';
import { AUTO, useModels } from './pickers';

const USUAL: Picks = { agent: '', model: '', effort: '', tier: 'workspace-write', orchestrate: false };

/** A new chat begins with the agent and model that began the last one in its workspace, but never with its rights. */
const habits = records<Pick<Picks, 'agent' | 'model' | 'effort'> | null>('habit', 1, null);

export function keepHabit(workspace: string, { agent, model, effort }: Picks): void {
  habits.set(workspace, { agent, model, effort });
}

export function usePicks(
  draft: string,
  view: SessionView | undefined,
  starting: Outgoing | undefined,
): [Picks, (change: Partial<Picks>) => void] {
  const [[{ picks: picked }], [outgoing], [habit]] = [
    drafts.useRecord(draft),
    outbox.useRecord(draft),
    habits.useRecord(draft),
  ];
  const delivered = useDelivered((all) => all.findLast((it) => it.view.id === view?.id))?.view;
  const agents = useAgents().data;
  const isGone =
    habit?.agent !== AUTO && agents?.some(({ id, installed }) => id === habit?.agent && installed) === false;
  const newest =
    view && (delivered && delivered.seq > view.seq ? delivered.turn : (view.queue.at(-1) ?? view.turn));
  const last = newest ? picksOf(newest) : { ...USUAL, ...(!isGone && habit) };
  const picks = picked ?? (starting ?? outgoing.at(-1))?.picks ?? last;
  // Only the daemon knows which agent is the default.
  const agent = useModels(picks.agent).data?.agent;
  const shown = { ...picks, agent: picks.agent || (agent ?? '') };
  return [shown, (change) => changeDraft(draft, () => ({ picks: { ...shown, ...change } }))];
}
