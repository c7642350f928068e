// Who can be sent the comments on a place's changes.

import { sendToChat } from '../chat/send';
import { call, newCommand } from '../protocol/client';
import type { PlaceId } from '../protocol/generated';
import { useOverview, useRun } from '../protocol/watches';
import type { Option } from '../ui/Menu';
import { useT } from './messages';

export interface Recipient extends Option<string> {
  /** Gives the address at which the agent's work can be followed. */
  send: (message: string) => Promise<string>;
}

const MAX_OFFERED = 8;

/** The likeliest first. `null` while a gate takes the comments, which it does from its own bar. */
export function useRecipients(of: PlaceId): Recipient[] | null {
  const t = useT();
  const overview = useOverview().data;
  const isRun = of.startsWith('r');
  const run = useRun(isRun ? of : null).data;
  const chat = (label: string, to: { session: string } | { workspace: string }): Recipient => ({
    value: 'session' in to ? to.session : to.workspace,
    label,
    send: async (message) => `/s/${(await sendToChat({ ...to, message })).id}`,
  });
  const chatsOf = (workspace: string) => [
    ...(overview?.chats ?? [])
      .filter((it) => it.workspace === workspace && !it.archived)
      .slice(0, MAX_OFFERED)
      .map(({ id, title }) => chat(title, { session: id })),
    chat(t('newChat'), { workspace }),
  ];
  if (of.startsWith('s')) return [chat(t('thisChat'), { session: of })];
  if (!isRun) return overview ? chatsOf(of) : null;
  if (!run || run.gates.some((gate) => gate.actions.includes('send-back'))) return null;

  const steps = run.steps.filter((step) => step.kind === 'agent' && step.attempts > 0);
  // A run with no agent, such as a merge, shows the work of its workspace.
  const workspace = overview?.runs.find(({ id }) => id === of)?.started_in;
  if (workspace && !run.steps.some((step) => step.kind === 'agent')) return chatsOf(workspace);
  if (!run.actions.includes('rewind')) return [];
  return [...new Set(steps.map(({ id }) => id))].toReversed().map((step) => ({
    value: step,
    label: t('fromStep', { step }),
    async send(message) {
      await call('run/control', {
        command: newCommand(),
        run: of,
        action: { type: 'rewind', step, message },
      });
      return `/r/${of}`;
    },
  }));
}
