// What the palette finds inside other pages. It loads with the palette's first use, since it needs their words.

import { FolderGit2 } from 'lucide-react';
import { may } from '../hosts/here';
import { t as project } from '../project/messages';
import { t as settings } from '../settings/messages';
import { isOffered, PANES } from '../settings/places';
import { navigate } from './address';
import type { Entry } from './Palette';

export function destinations(workspace?: string): Entry[] {
  const panes = PANES.filter(isOffered).map(([id, Icon]) => ({
    id: `/settings/${id}`,
    icon: <Icon />,
    label: settings('goTo', { pane: settings(id) }),
    detail: settings(`${id}.about`),
  }));
  const tabs = (['routing', 'audit', 'doctor'] as const).map((tab) => ({
    id: `/project/${tab}${workspace ? `?in=${workspace}` : ''}`,
    icon: <FolderGit2 />,
    label: project('showTab', { tab: project(tab) }),
  }));
  return [...panes, ...(may('full') ? tabs : [])].map((it) => ({ ...it, run: () => navigate(it.id) }));
}
