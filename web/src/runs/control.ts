// What a person does to a whole run. What stops or removes work asks first.

import { createElement, lazy } from 'react';
import { offers } from '../hosts/here';
import { common } from '../i18n/common';
import { call, newCommand } from '../protocol/client';
import type { Control, RunView, StepView, WorktreeView } from '../protocol/generated';
import { confirm, show } from '../ui/Dialog';
import { showError, toast } from '../ui/toast';
import { withTrust } from '../workspaces/trust';
import { t } from './messages';

const RewindDialog = lazy(() => import('./RewindDialog').then((it) => ({ default: it.RewindDialog })));

export function control(run: RunView, action: Control): Promise<RunView | undefined> {
  const repos = run.projects.map(({ repo }) => repo);
  return withTrust(repos, () => call('run/control', { command: newCommand(), run: run.id, action }));
}

export async function abort(run: RunView): Promise<void> {
  if (await confirm({ title: t('abortTitle'), text: t('abortText'), action: t('abort'), danger: true })) {
    await control(run, { type: 'abort' });
  }
}

export async function pause(run: RunView): Promise<void> {
  await control(run, { type: 'pause' });
}

export async function resume(run: RunView): Promise<void> {
  await control(run, { type: 'resume' });
}

/** Without those that tasks have to themselves for a while. */
export function ownWorktrees({ worktrees, projects }: RunView): WorktreeView[] {
  return worktrees.filter(({ project }) => projects.some(({ name }) => name === project));
}

export function canRewindTo(run: RunView, { status }: Pick<StepView, 'status'>): boolean {
  return offers(run, 'rewind') && status !== 'pending' && status !== 'stale';
}

export function rewind(run: RunView, first?: string): void {
  void show((close) => createElement(RewindDialog, { run, first, close: () => close() }));
}

export async function discard(run: RunView): Promise<void> {
  const question = { title: t('discardTitle'), text: t('discardText'), action: t('discard'), danger: true };
  const after = (await confirm(question)) && (await control(run, { type: 'discard' }));
  if (!after) return;
  toast(t('discarded', { run: run.id }), {
    // By this id an undo from the page takes the offer away.
    id: run.id,
    duration: 10_000,
    action: { label: common('undo'), onClick: () => void undo(after).catch(showError) },
  });
}

export async function undo(run: RunView): Promise<void> {
  const question = { title: t('undoTitle'), text: t('undoText'), action: t('undoMerge'), danger: true };
  if (run.work === 'merged' && !(await confirm(question))) return;
  toast.dismiss(run.id);
  const done = t(run.work === 'merged' ? 'tookBack' : 'restored', { run: run.id });
  if (await control(run, { type: 'undo' })) toast.success(done);
}
