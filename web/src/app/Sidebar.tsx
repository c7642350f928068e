// The sidebar: the main pages, and the workspaces with their work. On a phone the workspaces are a page.

import clsx from 'clsx';
import {
  Brain,
  CalendarClock,
  ChevronRight,
  FolderGit2,
  FolderOpen,
  FolderPlus,
  House,
  LibraryBig,
  type LucideIcon,
  MessagesSquare,
  PanelLeft,
  Pin,
  Plus,
  Search,
  Settings,
  SquarePen,
  SquareTerminal,
  Workflow,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { useAllGates } from '../hosts/gates';
import { isAway, may, useHost } from '../hosts/here';
import { useCommon } from '../i18n/common';
import type { ChatSummary, Overview, WorkspaceView } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { prefer } from '../state/preferences';
import { records } from '../state/records';
import { IconButton, Keys } from '../ui/Button';
import { Menu, MenuItem } from '../ui/Menu';
import { Page } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Spinner, StatusIcon } from '../ui/Status';
import { newWorkspace } from '../workspaces/actions';
import { chatCommands, CommandItems, workspaceCommands } from '../workspaces/menus';
import { ICON } from './address';
import { ChatMark } from './ChatMark';
import { togglePalette } from './everywhere';
import { useFailures } from './failures';
import { useT } from './messages';
import { addressOf, openWorkspaces, useHere } from './places';
import css from './Sidebar.module.css';

const CHATS_SHOWN = 5;
const folded = records<boolean>('folded', 1, false);

export function Sidebar(): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [overview, host] = [useOverview(), useHost()];
  return (
    <nav className={css.sidebar} aria-label={t('navigation')}>
      <div className={css.brand}>
        <img src={ICON} alt="" width={20} height={20} />
        <span className="truncate">{isAway ? host?.name : 'Flowsmith'}</span>
        <IconButton
          icon={PanelLeft}
          label={common('toggleSidebar')}
          keys="$mod+b"
          onClick={() => prefer({ sidebar: false })}
        />
      </div>
      <div className={css.pages}>
        <button type="button" className={css.line} onClick={togglePalette}>
          <Search className="dim" />
          <span className="spacer">{common('search')}</span>
          <Keys binding="$mod+k" />
        </button>
        <PageLink href="/" icon={House} label={common('home')}>
          <WaitingCount />
        </PageLink>
        <PageLink href="/runs" icon={Workflow} label={common('runs')} />
        <PageLink href="/chats" icon={MessagesSquare} label={common('chats')} />
        <PageLink href="/library" icon={LibraryBig} label={t('library')} />
        <FurtherPages />
      </div>
      <div className={css.list}>
        <div className={css.heading}>
          <h2>{t('workspaces')}</h2>
          <NewMenu />
        </div>
        <Loaded from={overview}>{(overview) => <Workspaces overview={overview} />}</Loaded>
      </div>
      <div className={css.pages}>
        <PageLink href="/settings" icon={Settings} label={common('settings')} />
      </div>
    </nav>
  );
}

/** Those that a phone has no tab for. */
function FurtherPages(): ReactNode {
  const common = useCommon();
  return (
    <>
      <PageLink href="/automations" icon={CalendarClock} label={common('automations')} />
      <PageLink href="/memory" icon={Brain} label={common('memory')} />
      <PageLink href="/outside" icon={SquareTerminal} label={common('outside')} />
      {may('full') && <PageLink href="/project" icon={FolderGit2} label={common('project')} />}
    </>
  );
}

export function WorkspacesPage(): ReactNode {
  const t = useT();
  return (
    <Page title={t('workspaces')} actions={<NewMenu />}>
      <div className={clsx(css.list, css.page)}>
        <Loaded from={useOverview()}>{(overview) => <Workspaces overview={overview} />}</Loaded>
      </div>
      <div className={clsx(css.pages, css.page, css.further)}>
        <FurtherPages />
      </div>
    </Page>
  );
}

function NewMenu(): ReactNode {
  const t = useT();
  if (!may('full')) return null;
  return (
    <Menu align="start" trigger={<IconButton small icon={Plus} label={t('newWorkspace')} />}>
      <MenuItem icon={FolderPlus} onSelect={() => void newWorkspace('worktree')}>
        {t('newWorkspace')}
      </MenuItem>
      <MenuItem icon={FolderOpen} onSelect={() => void newWorkspace('none')}>
        {t('openFolder')}
      </MenuItem>
    </Menu>
  );
}

export function WaitingCount(): ReactNode {
  const t = useT();
  const count = useAllGates().length;
  return (
    !!count && (
      <span role="img" aria-label={t('waiting', { count })} className={css.count}>
        {count}
      </span>
    )
  );
}

function PageLink({
  href,
  icon: Icon,
  label,
  children,
}: {
  href: string;
  icon: LucideIcon;
  label: string;
  children?: ReactNode;
}): ReactNode {
  const [path] = useLocation();
  return (
    <Link
      href={href}
      className={css.line}
      aria-current={path === href || path.startsWith(`${href}/`) ? 'page' : undefined}
    >
      <Icon className="dim" />
      <span className="spacer">{label}</span>
      {children}
    </Link>
  );
}

function Workspaces({ overview }: { overview: Overview }): ReactNode {
  const t = useT();
  const [showsArchive, setShowsArchive] = useState(false);
  const [open, archived] = [openWorkspaces(overview), overview.workspaces.filter((it) => it.archived)];
  const others = overview.chats.filter((chat) => !chat.workspace && !chat.archived);
  return (
    <>
      {open.length === 0 && <Empty small title={t('noWorkspaces')} />}
      {open.map((workspace) => (
        <Workspace key={workspace.id} workspace={workspace} overview={overview} />
      ))}
      {others.length > 0 && (
        <>
          <div className={css.heading}>
            <h2>{t('otherChats')}</h2>
          </div>
          <Chats chats={others} />
        </>
      )}
      {archived.length > 0 && (
        <button
          type="button"
          className={css.heading}
          aria-expanded={showsArchive}
          onClick={() => setShowsArchive(!showsArchive)}
        >
          {t('archived')} <span className="figures">{archived.length}</span>
          <ChevronRight className={css.chevron} />
        </button>
      )}
      {showsArchive &&
        archived.map((workspace) => (
          <Workspace key={workspace.id} workspace={workspace} overview={overview} />
        ))}
    </>
  );
}

function Workspace({ workspace, overview }: { workspace: WorkspaceView; overview: Overview }): ReactNode {
  const t = useT();
  const { id, name } = workspace;
  const [[isFolded, fold], [, navigate]] = [folded.useRecord(id), useLocation()];
  const chats = overview.chats.filter((chat) => chat.workspace === id && !chat.archived);
  const failed = useFailures(overview).runs;
  const runs = overview.runs.filter(
    (run) => run.started_in === id && (run.ended_at === null || failed.includes(run)),
  );
  const busiest = (['waiting', 'running'] as const).find((status) =>
    [...chats, ...runs].some((it) => it.status === status),
  );
  return (
    <div className={css.workspace} role="group" aria-label={name}>
      <Line
        id={id}
        title={name}
        before={
          <button
            type="button"
            className={css.fold}
            aria-label={t('fold', { name })}
            aria-expanded={!isFolded}
            onClick={() => fold(!isFolded || null)}
          >
            <ChevronRight className={css.chevron} />
          </button>
        }
        actions={
          <>
            <Menu align="start" small>
              <CommandItems commands={workspaceCommands(workspace)} />
            </Menu>
            {!workspace.archived && (
              <IconButton
                small
                icon={SquarePen}
                needs="full"
                label={t('newChat')}
                onClick={() => navigate(addressOf(id))}
              />
            )}
          </>
        }
      >
        <strong className="truncate">{name}</strong>
        {workspace.pinned && <Pin role="img" aria-label={t('pinned')} className={css.pin} />}
        <span className="spacer" />
        {workspace.preparing ? <Spinner /> : isFolded && busiest && <StatusIcon status={busiest} />}
      </Line>
      {!isFolded && (
        <div className={css.work}>
          {runs.map((run) => (
            <Line key={run.id} id={run.id} title={run.task}>
              <StatusIcon status={run.status} />
              <span className="truncate spacer">{run.task || run.workflow}</span>
              <span className="dim mono">{run.id}</span>
            </Line>
          ))}
          <Chats chats={chats} />
        </div>
      )}
    </div>
  );
}

function Chats({ chats }: { chats: ChatSummary[] }): ReactNode {
  const common = useCommon();
  const here = useHere().id;
  const [count, setCount] = useState(CHATS_SHOWN);
  const shown = chats.filter(
    ({ id, status }, index) => index < count || id === here || status === 'running' || status === 'waiting',
  );
  return (
    <>
      {shown.map((chat) => (
        <Line
          key={chat.id}
          id={chat.id}
          title={chat.title}
          actions={
            may('full') && (
              <Menu align="start" small>
                <CommandItems commands={chatCommands(chat)} />
              </Menu>
            )
          }
        >
          <ChatMark chat={chat} />
          <span className="truncate">{chat.title}</span>
        </Line>
      ))}
      {shown.length < chats.length && (
        <button
          type="button"
          className={clsx(css.line, css.more)}
          onClick={() => setCount(count + 4 * CHATS_SHOWN)}
        >
          {common('showMore')}
        </button>
      )}
    </>
  );
}

function Line({
  id,
  title,
  before,
  actions,
  children,
}: {
  id: string;
  title: string;
  before?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={css.line}>
      {before}
      <Link href={addressOf(id)} title={title} aria-current={useHere().id === id ? 'page' : undefined}>
        {children}
      </Link>
      {actions && <span className={css.actions}>{actions}</span>}
    </div>
  );
}
