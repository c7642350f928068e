// Who can be sent the comments on a place's changes.

import { sendToChat } from '../chat/send';
import { usePhrase } from '../gates/phrases';
import { may, offers } from '../hosts/here';
import { call, newCommand } from '../protocol/client';
import type { Control, PlaceId, RunView, StageView } from '../protocol/generated';
import { useOverview, useRun } from '../protocol/watches';
import type { Option } from '../ui/Menu';
import { clearComments, type Comment, feedbackText } from './comments';
import { useT } from './messages';

export interface Recipient extends Option<string> {
  /** Gives the address at which the agent's work can be followed. */
  send: (comments: Comment[], note: string) => Promise<string>;
}

const MAX_OFFERED = 8;

function control(run: string, action: Control): Promise<RunView> {
  return call('run/control', { command: newCommand(), run, action });
}

/** The stages that have begun and may write where the comments are: the present one, the developer, then the latest. */
function writersOf(run: RunView, comments: Comment[]): StageView[] {
  if (!offers(run, 'rewind')) return [];
  const begun = run.stages.filter(
    ({ tier, lenses, status }) =>
      tier !== 'read-only' && lenses.length === 0 && !['pending', 'skipped', 'stale'].includes(status),
  );
  const able = begun.filter(({ projects }) => comments.every(({ project }) => projects.includes(project)));
  const rank = ({ id, status, scope }: StageView) =>
    id === run.ribbon?.stage && status !== 'done'
      ? 2
      : Number(run.review ? id === run.review.fixer : scope === 'projects');
  return (able.length > 0 ? able : begun).toReversed().sort((a, b) => rank(b) - rank(a));
}

/** Each lane gets the comments on its own project. Those that have arrived are not sent again if a later lane fails. */
async function say(run: RunView, stage: StageView, comments: Comment[], note: string): Promise<void> {
  const laneOf = ({ project }: Comment) =>
    stage.workers.find(({ lane, status }) => lane === project && status !== 'skipped')?.lane ?? null;
  for (const [lane, its] of Map.groupBy(comments, laneOf)) {
    await control(run.id, { type: 'say', lane, message: feedbackText(its, note) });
    clearComments(run.id, its);
  }
}

/** The likeliest first. `null` while an approval takes the comments, which it does from its own bar. */
export function useRecipients(of: PlaceId, comments: Comment[]): Recipient[] | null {
  const [t, phrase] = [useT(), usePhrase()];
  const overview = useOverview().data;
  const isRun = of.startsWith('r');
  const run = useRun(isRun ? of : null).data;
  const chat = (label: string, to: { session: string } | { workspace: string }): Recipient => ({
    value: 'session' in to ? to.session : to.workspace,
    label,
    send: async (comments, note) =>
      `/s/${(await sendToChat({ ...to, message: feedbackText(comments, note) })).id}`,
  });
  const chatsOf = (workspace: string) => [
    ...(overview?.chats ?? [])
      .filter((it) => it.workspace === workspace && !it.archived)
      .slice(0, MAX_OFFERED)
      .map(({ id, title }) => chat(title, { session: id })),
    chat(t('newChat'), { workspace }),
  ];
  if (!may('full')) return null;
  if (of.startsWith('s')) return [chat(t('thisChat'), { session: of })];
  if (!isRun) return overview ? chatsOf(of) : null;
  if (!run || run.gates.some((gate) => gate.kind === 'approval' && gate.actions.includes('send-back')))
    return null;
  if (run.stages.length > 0) {
    return writersOf(run, comments).map((stage) => {
      const title = phrase(stage.title);
      const isPresent = stage.id === run.ribbon?.stage && offers(run, 'say');
      return {
        value: stage.id,
        label: isPresent ? title : t('backTo', { stage: title }),
        detail: t(isPresent ? 'followUp' : 'backToText'),
        async send(comments, note) {
          if (isPresent) await say(run, stage, comments, note);
          else await control(of, { type: 'rewind', step: stage.id, message: feedbackText(comments, note) });
          return run.chat ? `/s/${run.chat}` : `/r/${of}`;
        },
      };
    });
  }

  const steps = run.steps.filter((step) => step.kind === 'agent' && step.attempts > 0);
  // A run with no agent, such as a merge, shows the work of its workspace.
  const workspace = overview?.runs.find(({ id }) => id === of)?.started_in;
  if (workspace && !run.steps.some((step) => step.kind === 'agent')) return chatsOf(workspace);
  if (!offers(run, 'rewind')) return [];
  return [...new Set(steps.map(({ id }) => id))].toReversed().map((step) => ({
    value: step,
    label: t('fromStep', { step }),
    async send(comments, note) {
      await control(of, { type: 'rewind', step, message: feedbackText(comments, note) });
      return `/r/${of}`;
    },
  }));
}
