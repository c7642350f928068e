// What a person does to an entry of a library, from its row or its page. Each reports its own failure.

import { Copy, PencilLine, Play, Trash2 } from 'lucide-react';
import { navigate } from '../app/address';
import type { Command } from '../app/commands';
import { may } from '../hosts/here';
import { common } from '../i18n/common';
import { launchRun } from '../launch/launch';
import { call } from '../protocol/client';
import type { LibraryEntry, LibraryKind, WorkspaceView } from '../protocol/generated';
import { confirm } from '../ui/Dialog';
import { showError, toast } from '../ui/toast';
import { fileOf, named } from './edits';
import { addressOf, drafts, erase, identify, isSame, type Key, keyOf, write } from './files';
import { t } from './messages';
import type { Keys } from './model';
import { askName } from './NameDialog';

type Own = Exclude<LibraryKind, 'template'>;

/** What a new one begins as. Each is valid as it stands, since the daemon saves nothing else. */
export const STARTERS = {
  workflow: { stages: ['requirement', 'develop', 'review'] },
  stage: { prompt: '{{ task }}' },
  hook: { when: 'after-run', run: 'git --version' },
} satisfies Record<Own, Keys>;

export async function create(kind: Own, workspace?: WorkspaceView): Promise<void> {
  const key = await askName({
    title: t(`new.${kind}`),
    action: t('create'),
    kind,
    workspace,
    save: (key) =>
      write(key, fileOf({ ...(kind === 'workflow' && { name: key.name }), ...STARTERS[kind] }), null),
  });
  if (key) navigate(addressOf(key, workspace));
}

export async function duplicate(from: Key, workspace?: WorkspaceView): Promise<void> {
  const isTemplate = from.kind === 'template';
  const key = await askName({
    title: t(isTemplate ? 'useTitle' : 'duplicateTitle', { name: from.name }),
    action: t('create'),
    kind: isTemplate ? 'workflow' : from.kind,
    source: from.source,
    suggested: isTemplate ? from.name : `${from.name}-copy`,
    workspace,
    save: async (key) => write(key, named((await call('library/read', from)).text, key.name), null),
  });
  if (key) navigate(addressOf(key, workspace));
}

function usersOf({ used_by }: LibraryEntry): { count: number; names: string } {
  return { count: used_by.length, names: used_by.join(t('comma')) };
}

async function rename(
  entry: LibraryEntry,
  workspace: WorkspaceView | undefined,
  isOpen: boolean,
): Promise<void> {
  const from = keyOf(entry, workspace);
  const key = await askName({
    title: t('renameTitle', { name: from.name }),
    description: entry.used_by.length > 0 ? t('renameUsed', usersOf(entry)) : undefined,
    action: common('rename'),
    kind: from.kind,
    source: from.source,
    was: from.name,
    workspace,
    async save(key) {
      const old = await call('library/read', from);
      const { digest } = await write(key, named(old.text, key.name), old.digest, from.name);
      const draft = drafts.get(identify(from));
      drafts.set(identify(from), null);
      drafts.set(
        identify(key),
        draft && {
          text: named(draft.text, key.name),
          digest: draft.digest === old.digest ? digest : draft.digest,
        },
      );
    },
  });
  if (key && isOpen) navigate(addressOf(key, workspace), { replace: true });
}

async function destroy(
  entry: LibraryEntry,
  workspace: WorkspaceView | undefined,
  isOpen: boolean,
): Promise<void> {
  const { name, kind, path, used_by } = entry;
  const effect = used_by.length > 0 ? t('deleteUsed', usersOf(entry)) : kind === 'hook' && t('deleteHook');
  const text = [effect, t('deleteFile', { path: path ?? name })].filter(Boolean).join('\n\n');
  if (!(await confirm({ title: t('deleteTitle', { name }), text, action: t('delete'), danger: true })))
    return;
  const kept = await erase(keyOf(entry, workspace));
  toast(t('deleted', { name }), { description: t('keptAs', { path: kept }) });
  if (isOpen) navigate(`/library/${kind}s`, { replace: true });
}

/** A launch goes by name, so it would start a project's workflow in place of the person's namesake. */
export async function run({ source, name }: Omit<Key, 'folder'>, workspace?: WorkspaceView): Promise<void> {
  const listed =
    source === 'user' && workspace
      ? await call('workflow/list', { folder: workspace.folder }).catch(() => [])
      : [];
  if (listed.some((it) => it.source === 'project' && isSame(it.name, name)))
    toast.error(t('hiddenByProject', { name, workspace: workspace?.name ?? '' }));
  else
    await launchRun({ workspace: workspace?.id, workflow: source === 'built-in' ? `builtin:${name}` : name });
}

/** `isOpen` is for the entry's own page, which has a Run of its own and must follow a rename. */
export function entryCommands(
  entry: LibraryEntry,
  workspace: WorkspaceView | undefined,
  isOpen = false,
): Command[] {
  if (!may('full')) return [];
  const isOwn = entry.source !== 'built-in';
  return [
    entry.kind === 'workflow' &&
      !isOpen &&
      !entry.problem && { label: t('run'), icon: Play, run: () => run(entry, workspace) },
    { label: t('duplicate'), icon: Copy, run: () => duplicate(keyOf(entry, workspace), workspace) },
    isOwn && { label: common('rename'), icon: PencilLine, run: () => rename(entry, workspace, isOpen) },
    isOwn && {
      label: t('delete'),
      icon: Trash2,
      run: () => destroy(entry, workspace, isOpen).catch(showError),
    },
  ].filter((it) => !!it);
}
