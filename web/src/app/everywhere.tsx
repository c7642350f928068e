// The commands and keys that work on every page.

import {
  Brain,
  CalendarClock,
  CircleDot,
  CirclePause,
  FolderGit2,
  FolderOpen,
  FolderPlus,
  House,
  Keyboard,
  Languages,
  LayoutTemplate,
  LibraryBig,
  MessagesSquare,
  Moon,
  PanelLeft,
  Play,
  ScrollText,
  Server,
  Settings,
  SquarePen,
  SquareTerminal,
  Sun,
  Workflow,
} from 'lucide-react';
import { lazy } from 'react';
import { useAllGates } from '../hosts/gates';
import { nameOf } from '../hosts/here';
import { useT as useHostWords } from '../hosts/messages';
import { currentHost, switchHost, useHosts } from '../remote/hosts';
import { showError } from '../ui/toast';
import { navigate } from './address';
import { useCommon } from '../i18n/common';
import { useOverview } from '../protocol/watches';
import { launchRun } from '../launch/launch';
import { chooseTheme } from '../looks/choose';
import { prefer, usePreferences, useTheme } from '../state/preferences';
import { show } from '../ui/Dialog';
import { useKeys } from '../ui/keys';
import { newWorkspace } from '../workspaces/actions';
import { useCommands } from './commands';
import { useT } from './messages';
import { addressOf, openWorkspaces, ownerOf, useHere } from './places';
import { Palette } from './Palette';

const Shortcuts = lazy(async () => ({ default: (await import('./Shortcuts')).Shortcuts }));

let closePalette: (() => void) | null = null;

export function togglePalette(): void {
  if (closePalette) return closePalette();
  void show((close) => <Palette close={(closePalette = close)} />).then(() => (closePalette = null));
}

function step(by: 1 | -1): void {
  const stops = [...document.querySelectorAll<HTMLElement>('main [data-stop]')];
  const at = stops.findLastIndex((stop) => stop.contains(document.activeElement));
  stops[at < 0 ? 0 : at + by]?.focus();
}

export function useEverywhereCommands(): void {
  const [t, common] = [useT(), useCommon()];
  const [{ sidebar, dock, language }, theme] = [usePreferences(), useTheme()];
  const [overview, here] = [useOverview().data, useHere()];
  const workspace = here.workspace?.archived === false ? here.workspace : openWorkspaces(overview)[0];
  const owners = [...new Set(overview?.gates.map(ownerOf))];
  const nextOwner = owners[(owners.indexOf(here.id ?? '') + 1) % owners.length];
  const [hostWords, hosts, [first]] = [useHostWords(), useHosts((it) => it.hosts), useAllGates()];
  const goTo = (
    place: 'home' | 'runs' | 'chats' | 'automations' | 'memory' | 'outside' | 'project' | 'settings',
    href: string,
  ) => ({
    label: t('goTo', { place: common(place) }),
    run: () => navigate(href),
  });
  const within = here.workspace ? `?in=${here.workspace.id}` : '';
  const toggle = (pane: 'terminal' | 'log') => () => prefer({ dock: dock === pane ? null : pane });

  useKeys({ '$mod+k': togglePalette, '$mod+j': toggle('terminal'), j: () => step(1), k: () => step(-1) });
  useCommands([
    (!!nextOwner || first) && {
      label: t('nextGate'),
      icon: CirclePause,
      keys: 'g g',
      run: () =>
        nextOwner
          ? navigate(addressOf(nextOwner))
          : first && switchHost(first.host.key, addressOf(ownerOf(first.gate))),
    },
    workspace && {
      label: t('newChatIn', { name: workspace.name }),
      icon: SquarePen,
      keys: 'c',
      needs: 'full',
      run: () => navigate(addressOf(workspace.id)),
    },
    workspace && {
      label: t('newRun'),
      icon: Play,
      keys: 'r',
      needs: 'full',
      run: () => launchRun({ workspace: here.workspace && workspace.id }),
    },
    workspace && {
      label: t('newIssueRun'),
      icon: CircleDot,
      needs: 'full',
      run: () => launchRun({ workspace: here.workspace && workspace.id, workflow: 'builtin:issue' }),
    },
    { label: t('newWorkspace'), icon: FolderPlus, needs: 'full', run: () => newWorkspace('worktree') },
    { label: t('openFolder'), icon: FolderOpen, needs: 'full', run: () => newWorkspace('none') },
    { ...goTo('home', '/'), icon: House, keys: 'g h' },
    { ...goTo('runs', '/runs'), icon: Workflow, keys: 'g u' },
    { ...goTo('chats', '/chats'), icon: MessagesSquare, keys: 'g s' },
    {
      label: t('goTo', { place: t('library') }),
      icon: LibraryBig,
      keys: 'g l',
      run: () => navigate('/library/workflows'),
    },
    { label: t('templates'), icon: LayoutTemplate, run: () => navigate('/library/templates') },
    { ...goTo('automations', `/automations${within}`), icon: CalendarClock, keys: 'g a' },
    { ...goTo('memory', `/memory${within}`), icon: Brain, keys: 'g m' },
    { ...goTo('outside', '/outside'), icon: SquareTerminal, keys: 'g t' },
    { ...goTo('project', `/project${within}`), icon: FolderGit2, keys: 'g p', needs: 'full' },
    { ...goTo('settings', '/settings'), icon: Settings, keys: '$mod+Comma' },
    ...hosts.map(
      (host) =>
        host.key !== currentHost && {
          label: hostWords('switchTo', { name: nameOf(host) }),
          icon: Server,
          run: () => switchHost(host.key),
        },
    ),
    {
      label: hostWords('add'),
      icon: Server,
      run: () => import('../hosts/actions').then(({ add }) => add(), showError),
    },
    { label: t('toggleTerminal'), icon: SquareTerminal, keys: 'Control+Backquote', run: toggle('terminal') },
    { label: t('toggleLog'), icon: ScrollText, run: toggle('log') },
    {
      label: common('toggleSidebar'),
      icon: PanelLeft,
      keys: '$mod+b',
      run: () => prefer({ sidebar: !sidebar }),
    },
    theme === 'dark'
      ? { label: t('light'), icon: Sun, run: () => chooseTheme('light') }
      : { label: t('dark'), icon: Moon, run: () => chooseTheme('dark') },
    {
      label: t('otherLanguage'),
      icon: Languages,
      run: () => prefer({ language: language === 'en' ? 'zh' : 'en' }),
    },
    {
      label: t('shortcuts'),
      icon: Keyboard,
      keys: 'Shift+?',
      run: () => show((close) => <Shortcuts close={close} />),
    },
  ]);
}
