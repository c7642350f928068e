// Home: what waits for the person in any workspace, then what is at work, what was said lately, and today's sums.

import { CircleCheck, Coffee, FolderOpen, MessageSquare, Play, Search, SquarePen, X } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link } from 'wouter';
import { navigate } from '../app/address';
import { ChatMark } from '../app/ChatMark';
import { togglePalette } from '../app/everywhere';
import { useFailures } from '../app/failures';
import { addressOf, openWorkspaces, workspaceOf } from '../app/places';
import { GateCard } from '../gates/GateCard';
import { useAllGates } from '../hosts/gates';
import { may } from '../hosts/here';
import { useCommon } from '../i18n/common';
import { baseName } from '../i18n/format';
import { useOutside } from '../outside/queries';
import { startingFolder } from '../protocol/client';
import type { ChatSummary, Overview } from '../protocol/generated';
import { useAgentName } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { launchRun } from '../launch/launch';
import { currentHost } from '../remote/hosts';
import { RunRow } from '../runs/RunRow';
import { usePhone } from '../state/preferences';
import { Button, IconButton } from '../ui/Button';
import { Menu, MenuItem } from '../ui/Menu';
import { Card, Page, Row, Section, Sheet } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Ago } from '../ui/Status';
import css from './home.module.css';
import { useT } from './messages';
import { Today } from './Today';
import { OwnRepository, useOpenInPlace, Welcome } from './Welcome';

const [GATES_SHOWN, CHATS_SHOWN] = [20, 6];
/** Where the daemon puts a demo's repository. */
const DEMO_REPO = /[\\/]demo[\\/]users-\w{4}$/;

const Glance = lazy(async () => ({ default: (await import('../outside/Rows')).Glance }));
const Elsewhere = lazy(async () => ({ default: (await import('../hosts/Elsewhere')).Elsewhere }));

export function Home({ title }: { title?: string }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const overview = useOverview();
  const far = useAllGates().filter(({ host }) => host.key !== currentHost);
  const elsewhere = far.length > 0 && (
    <Suspense>
      <Elsewhere gates={far} />
    </Suspense>
  );
  const sessions = useOutside().data ?? [];
  const outside = sessions.length > 0 && (
    <Suspense>
      <Glance sessions={sessions} />
    </Suspense>
  );
  const isAwaited = sessions.some(({ status }) => status === 'waiting');
  const isNew = ({ workspaces, chats, runs }: Overview) =>
    workspaces.length + chats.length + runs.length === 0 && may('full');
  const isBare = !overview.data || isNew(overview.data);
  return (
    <Page
      title={title ?? common('home')}
      actions={overview.data && !isNew(overview.data) && <Actions overview={overview.data} />}
    >
      <Sheet>
        {isBare && elsewhere && (
          <Section title={t('waiting')} count={far.length}>
            {elsewhere}
          </Section>
        )}
        <Loaded from={overview} rows={6}>
          {(overview) =>
            isNew(overview) ? (
              <>
                {outside}
                <Welcome />
              </>
            ) : (
              <Work
                overview={overview}
                outside={outside}
                isAwaited={isAwaited}
                elsewhere={elsewhere}
                farCount={far.length}
              />
            )
          }
        </Loaded>
      </Sheet>
    </Page>
  );
}

function Actions({ overview }: { overview: Overview }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [workspaces, folder, open, isPhone] = [
    openWorkspaces(overview),
    startingFolder(),
    useOpenInPlace(),
    usePhone(),
  ];
  const isUnknown =
    folder &&
    !workspaces.some(({ projects }) => projects.some(({ repo, path }) => repo === folder || path === folder));
  return (
    <>
      {isPhone && <IconButton icon={Search} label={common('search')} onClick={togglePalette} />}
      {isUnknown && (
        <Button small icon={FolderOpen} busy={open.isPending} onClick={() => open.mutate(folder)}>
          {t('openHere', { name: baseName(folder) })}
        </Button>
      )}
      {workspaces.length > 0 && may('full') && (
        <>
          <NewChat />
          <Button small icon={Play} onClick={() => void launchRun({})}>
            {t('newRun')}
          </Button>
        </>
      )}
    </>
  );
}

export function NewChat(): ReactNode {
  const [t, workspaces] = [useT(), openWorkspaces(useOverview().data)];
  if (workspaces.length === 0 || !may('full')) return null;
  return (
    <Menu
      trigger={
        <Button small icon={SquarePen}>
          {t('newChat')}
        </Button>
      }
    >
      {workspaces.map(({ id, name }) => (
        <MenuItem key={id} onSelect={() => navigate(addressOf(id))}>
          {name}
        </MenuItem>
      ))}
    </Menu>
  );
}

interface WorkProps {
  overview: Overview;
  /** The sessions in the person's own terminal, and whether one of them waits. */
  outside: ReactNode;
  isAwaited: boolean;
  /** The gates of other hosts, and how many they are. */
  elsewhere: ReactNode;
  farCount: number;
}

function Work({ overview, outside, isAwaited, elsewhere, farCount }: WorkProps): ReactNode {
  const t = useT();
  const { gates } = overview;
  const failed = useFailures(overview);
  const failures = [...failed.runs, ...failed.chats];
  const waiting = gates.length + farCount + failures.length;
  const runs = overview.runs.filter((run) => run.status === 'running');
  const busy = overview.chats.filter((chat) => chat.status === 'running');
  const recent = overview.chats
    .filter((chat) => chat.status !== 'running' && !chat.archived)
    .slice(0, CHATS_SHOWN);
  const rows = (chats: ChatSummary[]) =>
    chats.map((chat) => <ChatRow key={chat.id} chat={chat} overview={overview} />);
  const workspaces = openWorkspaces(overview);
  const hasOnlyDemos = workspaces.length > 0 && workspaces.every(({ folder }) => DEMO_REPO.test(folder));
  return (
    <>
      {(!isAwaited || waiting > 0) && (
        <Section title={t('waiting')} count={waiting}>
          {waiting === 0 && (
            <Card>
              <Empty small icon={CircleCheck} title={t('nothingWaits')} />
            </Card>
          )}
          {gates.slice(0, GATES_SHOWN).map((gate) => (
            <GateCard key={gate.id} gate={gate} origin />
          ))}
          {gates.length > GATES_SHOWN && (
            <Card>
              {gates.slice(GATES_SHOWN).map(({ id, run, session, title }) => (
                <Row key={id} href={addressOf(run ?? session ?? '')}>
                  <span className="dim mono">{run ?? session}</span>
                  <span className="truncate">{overview.runs.find((it) => it.id === run)?.task || title}</span>
                </Row>
              ))}
            </Card>
          )}
          {elsewhere}
          {failures.length > 0 && (
            <Card>
              {failures.map((it) => (
                <div key={it.id} className={css.failure}>
                  {'task' in it ? <RunRow run={it} /> : <ChatRow chat={it} overview={overview} />}
                  <IconButton
                    small
                    icon={X}
                    label={t('dismiss', { id: it.id })}
                    onClick={() => failed.dismiss(it)}
                  />
                </div>
              ))}
            </Card>
          )}
        </Section>
      )}
      {hasOnlyDemos && may('full') && <OwnRepository />}
      {outside}
      <Section title={t('working')} count={runs.length + busy.length}>
        <Card>
          {runs.length + busy.length === 0 && <Empty small icon={Coffee} title={t('nothingWorks')} />}
          {runs.map((run) => (
            <RunRow key={run.id} run={run} />
          ))}
          {rows(busy)}
        </Card>
      </Section>
      <Section
        title={t('recent')}
        action={
          <Link href="/chats" className={css.link}>
            {t('all')}
          </Link>
        }
      >
        <Card>
          {recent.length === 0 ? <Empty small icon={MessageSquare} title={t('noChats')} /> : rows(recent)}
        </Card>
      </Section>
      <Today overview={overview} />
    </>
  );
}

function ChatRow({ chat, overview }: { chat: ChatSummary; overview: Overview }): ReactNode {
  const agentName = useAgentName();
  return (
    <Row href={addressOf(chat.id)}>
      <ChatMark chat={chat} />
      <span className="truncate">{chat.title}</span>
      <span className="spacer truncate dim">
        {workspaceOf(overview, chat.id)?.name ?? baseName(chat.folder)}
      </span>
      <span className="dim figures wide-only">{agentName(chat.agent)}</span>
      <span className={css.when}>
        <Ago at={chat.updated_at} />
      </span>
    </Row>
  );
}
