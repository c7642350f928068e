// The frame: sidebar, page, dock and status bar; on a phone, the page over a row of tabs.

import {
  FolderGit2,
  House,
  LibraryBig,
  type LucideIcon,
  MessagesSquare,
  Settings,
  WifiOff,
  Workflow,
} from 'lucide-react';
import { lazy, type ReactNode, useEffect, useRef } from 'react';
import { Link, useLocation } from 'wouter';
import { useAllGates } from '../hosts/gates';
import { isAway, useHost, useOwnStatus } from '../hosts/here';
import { HostSwitch } from '../hosts/Switch';
import { useCommon } from '../i18n/common';
import { useConnection } from '../protocol/client';
import { useOverview, useRun } from '../protocol/watches';
import { useHosts, useRights } from '../remote/hosts';
import { usePhone, usePreferences } from '../state/preferences';
import { StatusBar } from '../status/StatusBar';
import { usePageTitle } from '../ui/Page';
import { Split } from '../ui/Split';
import { Boundary } from './Boundary';
import { useEverywhereCommands } from './everywhere';
import { useT } from './messages';
import { useNotifications } from './notifications';
import { Pages } from './Pages';
import { useHere } from './places';
import css from './Shell.module.css';
import { Sidebar, WaitingCount } from './Sidebar';

const Dock = lazy(async () => ({ default: (await import('../dock/Dock')).Dock }));
const Notice = lazy(async () => ({ default: (await import('../hosts/Trouble')).Notice }));
const Shut = lazy(async () => ({ default: (await import('../hosts/Trouble')).Shut }));

/** The phone's own pages, which need no host. */
const HOSTLESS = /^\/(hosts|more|open\/|settings\/general)/;

export interface Tab {
  href: string;
  label: string;
  icon: LucideIcon;
  /** The routes that it stands for. */
  within: RegExp;
}

/** The phone app has pages and tabs of its own. */
export function Shell({ children = <Pages />, tabs }: { children?: ReactNode; tabs?: Tab[] }): ReactNode {
  const t = useT();
  const [[path], isPhone] = [useLocation(), usePhone()];
  const { sidebar, dock } = usePreferences();
  const [isLost, rights] = [useOwnStatus() === 'lost', useRights()];
  const isShut = useConnection(({ status }) => isAway && (status === 'revoked' || status === 'outdated'));
  // Below its tabs, the phone app gives a single host's name no room.
  const isAtTop = tabs?.some(({ href }) => href === path) ?? true;
  const hasChoice = useHosts(({ hosts }) => (isAway && isAtTop) || hosts.length > 1);
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    // What had the focus went with the last page, and Tab should go on from this one.
    if (document.activeElement === document.body) main.current?.focus();
  }, [path]);
  const docked = dock && !isShut && (
    <Boundary>
      <DockHere />
    </Boundary>
  );
  return (
    <div key={rights} className={css.shell}>
      <Background />
      {isPhone && hasChoice && <HostSwitch className={`${css.host} unless-typing`} />}
      <Split
        id="sidebar"
        label={t('resizeSidebar')}
        edge="left"
        sizes={[248, 180, 440]}
        seamless
        side={sidebar && !isPhone && !isShut && <Sidebar />}
      >
        <main ref={main} tabIndex={-1} className={css.main} data-alone={!sidebar || isShut}>
          {isLost && (
            <p role="alert" className={css.lost}>
              <WifiOff />
              {t('lost')}
              <span className="wide-only">{t('lostHint')}</span>
            </p>
          )}
          <Boundary fallback={null} frame={() => null}>
            {isAway && !isLost && <Notice />}
          </Boundary>
          <Split
            id="dock"
            label={t('resizeDock')}
            edge="bottom"
            sizes={[280, 120, 900]}
            side={!isPhone && docked}
          >
            <Boundary attempt={path}>{isShut && !HOSTLESS.test(path) ? <Shut /> : children}</Boundary>
          </Split>
          {isPhone && docked && <div className={css.cover}>{docked}</div>}
        </main>
      </Split>
      {isPhone ? <PhoneTabs given={tabs} /> : <StatusBar />}
    </div>
  );
}

/** What follows the overview and draws nothing, kept apart so that the frame is not drawn again at each change. */
function Background(): ReactNode {
  const title = usePageTitle();
  const [waiting, host] = [useAllGates().length, useHost()];
  const name = [title, isAway && host?.name, 'Flowsmith'].filter(Boolean).join(' · ');
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${name}`;
  }, [name, waiting]);
  useNotifications();
  useEverywhereCommands();
  return null;
}

function DockHere(): ReactNode {
  const { id, workspace } = useHere();
  const overview = useOverview().data;
  const run = useRun(id?.startsWith('r') ? id : null);
  // A terminal that started before the folder is known would start in the wrong one.
  if (!overview || (id?.startsWith('r') && !run.data && !run.error)) return null;
  const worktree = run.data?.worktrees.find((it) => it.present)?.path;
  const chat = overview.chats.find((chat) => chat.id === id);
  return (
    <Dock
      folder={
        worktree ??
        (workspace?.archived ? undefined : (workspace?.folder ?? chat?.folder ?? run.data?.projects[0]?.repo))
      }
    />
  );
}

function PhoneTabs({ given }: { given?: Tab[] }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [path] = useLocation();
  const tabs = given ?? [
    { href: '/', label: common('home'), icon: House, within: /^\/$/ },
    {
      href: '/workspaces',
      label: t('workspaces'),
      icon: FolderGit2,
      within: /^\/(w|automations|memory|outside|project)/,
    },
    { href: '/chats', label: common('chats'), icon: MessagesSquare, within: /^\/(chats|s\/)/ },
    { href: '/runs', label: common('runs'), icon: Workflow, within: /^\/r/ },
    { href: '/library', label: t('library'), icon: LibraryBig, within: /^\/library/ },
    { href: '/settings', label: common('settings'), icon: Settings, within: /^\/settings/ },
  ];
  return (
    <nav className={`${css.tabs} unless-typing`} aria-label={t('navigation')}>
      {tabs.map(({ href, label, icon: Icon, within }) => (
        <Link
          key={href}
          href={href}
          aria-current={within.test(path) ? 'page' : undefined}
          onClick={() => usePreferences.setState({ dock: null })}
        >
          <Icon />
          {label}
          {href === '/' && <WaitingCount />}
        </Link>
      ))}
    </nav>
  );
}
