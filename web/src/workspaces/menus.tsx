// The actions of a workspace and of a chat, as commands and as the items of a menu.

import {
  Archive,
  ArchiveRestore,
  Brain,
  Copy,
  FolderPlus,
  Pencil,
  Pin,
  PinOff,
  Sparkles,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '../app/address';
import type { Command } from '../app/commands';
import { may, offers } from '../hosts/here';
import { common } from '../i18n/common';
import type { ChatSummary, WorkspaceView } from '../protocol/generated';
import { copyText } from '../ui/clipboard';
import { MenuItem } from '../ui/Menu';
import { showError } from '../ui/toast';
import {
  addProject,
  archiveChat,
  archiveWorkspace,
  change,
  distilChat,
  editChat,
  renameChat,
  renameWorkspace,
} from './actions';
import { t } from './messages';

export function workspaceCommands(workspace: WorkspaceView): Command[] {
  const { pinned, folder } = workspace;
  const isFull = may('full');
  return [
    isFull && {
      label: t(pinned ? 'unpin' : 'pin'),
      icon: pinned ? PinOff : Pin,
      run: () => change(workspace, { type: 'pin', pinned: !pinned }),
    },
    isFull && { label: t('renameWorkspace'), icon: Pencil, run: () => renameWorkspace(workspace) },
    offers(workspace, 'add-project') && {
      label: t('addProject'),
      icon: FolderPlus,
      run: () => addProject(workspace),
    },
    !workspace.archived && {
      label: t('memory'),
      icon: Brain,
      run: () => navigate(`/memory?in=${workspace.id}`),
    },
    { label: t('copyPath'), icon: Copy, run: () => copyText(folder).catch(showError) },
    offers(workspace, 'archive') && {
      label: t('archiveWorkspace'),
      icon: Archive,
      run: () => archiveWorkspace(workspace),
    },
    offers(workspace, 'restore') && {
      label: common('restore'),
      icon: ArchiveRestore,
      run: () => change(workspace, { type: 'restore' }),
    },
  ].filter((command) => !!command);
}

export function chatCommands(chat: ChatSummary): Command[] {
  if (!may('full')) return [];
  return [
    { label: t('renameChat'), icon: Pencil, run: () => renameChat(chat) },
    { label: t('distil'), icon: Sparkles, run: () => distilChat(chat) },
    chat.archived
      ? { label: common('restore'), icon: ArchiveRestore, run: () => editChat(chat, { archived: false }) }
      : { label: t('archiveChat'), icon: Archive, run: () => archiveChat(chat) },
  ];
}

export function CommandItems({ commands }: { commands: Command[] }): ReactNode {
  return commands
    .filter(({ needs }) => may(needs))
    .map(({ label, icon, run }) => (
      <MenuItem key={label} icon={icon} onSelect={run}>
        {label}
      </MenuItem>
    ));
}
