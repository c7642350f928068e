// What can be done to a workspace's changes.

import { visible } from '../code/text';
import { common } from '../i18n/common';
import { baseName } from '../i18n/format';
import { call, newCommand } from '../protocol/client';
import type { PlaceId, ProjectChanges, WorkspaceChange, WorkspaceView } from '../protocol/generated';
import { refresh } from '../protocol/queries';
import { useOverview, useSession } from '../protocol/watches';
import { confirm } from '../ui/Dialog';
import { showError, toast } from '../ui/toast';
import { t } from './messages';

const UNDO_OFFERED_MS = 12_000;

/** A workspace itself, or the one that a chat is in. A run's changes are its own. */
export function useWorkspaceAround(of: PlaceId): WorkspaceView | undefined {
  const overview = useOverview().data;
  const chat = overview?.chats.find(({ id }) => id === of);
  // The overview lists only recent chats.
  const folder = useSession(overview && !chat && of.startsWith('s') ? of : null).data?.folder;
  return overview?.workspaces
    .filter((it) => it.id === (chat?.workspace ?? of) || `${folder}/`.startsWith(`${it.folder}/`))
    .toSorted((a, b) => b.folder.length - a.folder.length)[0];
}

/** Whether it was done. A failure shows as a toast. */
async function control({ id }: WorkspaceView, action: WorkspaceChange): Promise<boolean> {
  try {
    await call('workspace/control', { command: newCommand(), workspace: id, action });
    return true;
  } catch (error) {
    showError(error);
    return false;
  } finally {
    await refresh('change/list', 'file/list');
  }
}

export async function undoDiscard(workspace: WorkspaceView): Promise<void> {
  toast.dismiss(`discard-${workspace.id}`);
  if (await control(workspace, { type: 'undo' })) toast(t('undone'));
}

export async function update(workspace: WorkspaceView): Promise<void> {
  if (await control(workspace, { type: 'update' })) toast(t('updated'));
}

/** One file, or all of the project's. The daemon refuses if they are no longer as they were shown. */
export async function discard(
  workspace: WorkspaceView,
  changes: ProjectChanges,
  path?: string,
): Promise<void> {
  const { project, to, file_count: count } = changes;
  const name = visible(path ? baseName(path) : project);
  const title = t(path ? 'discardFileTitle' : 'discardAllTitle', { name });
  const what = path ? t('discardFileText', { path: visible(path) }) : t('discardAllText', { count });
  const text = workspace.isolation === 'none' ? `${what}\n\n${t('discardInPlace')}` : what;
  if (!(await confirm({ title, text, action: t('discard'), danger: true }))) return;
  if (!(await control(workspace, { type: 'discard', project, to, paths: path ? [path] : null }))) return;
  // Undo takes back only the last discard, so a new toast replaces the one before.
  toast(t('discarded', { name }), {
    id: `discard-${workspace.id}`,
    duration: UNDO_OFFERED_MS,
    action: { label: common('undo'), onClick: () => void undoDiscard(workspace) },
  });
}
