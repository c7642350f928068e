// What a person does to a workspace or a chat, from any menu or the palette. Each reports its own failure.

import { lazy } from 'react';
import { common } from '../i18n/common';
import { call, newCommand } from '../protocol/client';
import type { ChatSummary, Isolation, WorkspaceChange, WorkspaceView } from '../protocol/generated';
import { refresh } from '../protocol/queries';
import { askText, confirm, show } from '../ui/Dialog';
import { showError, toast } from '../ui/toast';
import { t } from './messages';
import { withTrust } from './trust';

const NewWorkspace = lazy(async () => ({ default: (await import('./NewWorkspace')).NewWorkspace }));
const AddProject = lazy(async () => ({ default: (await import('./NewWorkspace')).AddProject }));

/** Goes to the workspace, unless the page that needs one should `stay`. */
export function newWorkspace(isolation: Isolation, { stay = false } = {}): Promise<void> {
  return show((close) => <NewWorkspace first={isolation} stay={stay} close={close} />);
}

export function addProject(workspace: WorkspaceView): Promise<void> {
  return show((close) => <AddProject workspace={workspace} close={close} />);
}

/** Gives nothing if it failed. */
export async function change(
  { id, projects }: WorkspaceView,
  action: WorkspaceChange,
): Promise<WorkspaceView | void> {
  const act = () => call('workspace/control', { command: newCommand(), workspace: id, action });
  return withTrust(
    projects.map(({ repo }) => repo),
    act,
  ).catch(showError);
}

export async function renameWorkspace(workspace: WorkspaceView): Promise<void> {
  const name = await askText({
    title: t('renameWorkspace'),
    label: t('name'),
    value: workspace.name,
    action: common('rename'),
  });
  if (name) await change(workspace, { type: 'rename', name });
}

export async function archiveWorkspace(workspace: WorkspaceView): Promise<void> {
  const { name, isolation } = workspace;
  const question = { title: t('archiveTitle', { name }), text: t('archiveText'), action: common('archive') };
  if (isolation === 'worktree' && !(await confirm(question))) return;
  if (await change(workspace, { type: 'archive' }))
    offerUndo(name, () => change(workspace, { type: 'restore' }));
}

export async function editChat(
  chat: ChatSummary,
  edit: { title?: string; archived?: boolean },
): Promise<ChatSummary | void> {
  const edited = await call('session/edit', { session: chat.id, ...edit }).catch(showError);
  void refresh('session/search');
  return edited;
}

export async function renameChat(chat: ChatSummary): Promise<void> {
  const title = await askText({
    title: t('renameChat'),
    label: t('name'),
    value: chat.title,
    action: common('rename'),
  });
  if (title) await editChat(chat, { title });
}

export async function archiveChat(chat: ChatSummary): Promise<void> {
  if (await editChat(chat, { archived: true }))
    offerUndo(chat.title, () => editChat(chat, { archived: false }));
}

export function distilChat({ id, workspace, folder }: ChatSummary): Promise<void> {
  return import('../memory/distil').then(
    ({ distil }) => distil({ of: workspace ?? id, project: '', folder }, id),
    showError,
  );
}

function offerUndo(name: string, undo: () => Promise<unknown>): void {
  toast(t('archived', { name }), { action: { label: common('undo'), onClick: () => void undo() } });
}
