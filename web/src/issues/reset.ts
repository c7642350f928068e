// Stops an epic, and discards the work of its stories that have not landed and have no pull request.

import { call, newCommand } from '../protocol/client';
import type { Control, IssueView } from '../protocol/generated';
import { refresh } from '../protocol/queries';
import { confirm } from '../ui/Dialog';
import { toast } from '../ui/toast';
import { t } from './messages';
import { runsOf } from './standing';

const act = (run: string, action: Control) => call('run/control', { command: newCommand(), run, action });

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
    for (const run of shown.discarded) if (discarded.includes(run)) await act(run, { type: 'discard' });
  } finally {
    await refresh('issue/get');
  }
  toast.success(t('wasReset', { number }));
}
