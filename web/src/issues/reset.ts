// Stops an epic, and discards the work of its stories that have not landed and have no pull request.

import { call, link, newCommand } from '../protocol/client';
import type { Control, IssueView, RunView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { refresh } from '../protocol/queries';
import { confirm } from '../ui/Dialog';
import { toast } from '../ui/toast';
import { t } from './messages';
import { runsOf } from './standing';

const act = (run: string, action: Control) => call('run/control', { command: newCommand(), run, action });

/** A run that is winding down allows no action. */
function untilAtRest(run: string): Promise<void> {
  let end = () => {};
  return new Promise<void>((resolve, error) => {
    const snapshot = ({ id, actions }: RunView) => id === run && actions.length > 0 && resolve();
    end = link.watch(
      'run/watch',
      { run },
      { snapshot, change: (it) => it.method === 'run/changed' && snapshot(it.params), error },
    );
  }).finally(() => end());
}

/** The epic's abort reaches its story a moment later, and the story refuses until it has wound down. */
async function discard(run: string): Promise<void> {
  try {
    await act(run, { type: 'discard' });
  } catch (error) {
    if (!(error instanceof CallError && error.reason === 'refused')) throw error;
    await untilAtRest(run);
    await act(run, { type: 'discard' });
  }
}

async function planOf(epic: IssueView) {
  const stopped = runsOf(epic, epic.number).flatMap((it) => (it.ended_at === null ? it.id : []));
  const open = epic.stories.flatMap((it) => (it.is_closed ? [] : runsOf(epic, it.number)));
  const views = await Promise.all(
    open.filter(({ work }) => work === 'open').map(({ id }) => call('run/get', { run: id })),
  );
  const kept = views.filter(({ projects }) => projects.some((it) => it.pull_request));
  const discarded = views.filter(
    (it) => !kept.includes(it) && it.worktrees.length > 0 && it.status !== 'done',
  );
  return { stopped, discarded: discarded.map(({ id }) => id), kept: kept.map(({ id }) => id) };
}

/** It says what it would do, and asks first. */
export async function resetEpic(epic: IssueView): Promise<void> {
  const { number, branch, stories } = epic;
  const shown = await planOf(epic);
  if (shown.stopped.length + shown.discarded.length === 0) return void toast(t('nothingToReset', { number }));
  const lines = (['stopped', 'discarded', 'kept'] as const).flatMap((key) =>
    shown[key].length > 0 ? t(`reset.${key}`, { runs: shown[key].join(', ') }) : [],
  );
  if (stories.some((it) => it.is_landed && !it.is_closed)) lines.push(t('reset.landed', { branch }));
  const text = [...lines, t('reset.github')].join('\n');
  if (!(await confirm({ title: t('resetTitle', { number }), text, action: t('reset'), danger: true })))
    return;

  // A story may have been proposed or landed while the question stood, and is then left alone.
  try {
    for (const run of shown.stopped) {
      if ((await call('run/get', { run })).actions.includes('abort')) await act(run, { type: 'abort' });
    }
    const { discarded } = await planOf(epic);
    for (const run of shown.discarded) if (discarded.includes(run)) await discard(run);
  } finally {
    await refresh('issue/get');
  }
  toast.success(t('wasReset', { number }));
}
