// The cockpit's shell with the phone's own pages and tabs, and what shows while there is no host to show.

import { ChevronLeft, Ellipsis, FolderGit2, Inbox, MessagesSquare, Workflow } from 'lucide-react';
import { lazy, type ReactNode, useEffect } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { navigate } from '../app/address';
import { useT as useAppWords } from '../app/messages';
import { Pages } from '../app/Pages';
import { Shell, type Tab } from '../app/Shell';
import shell from '../app/Shell.module.css';
import { Home } from '../home/Home';
import { useAllGates } from '../hosts/gates';
import { useCommon } from '../i18n/common';
import { currentHost, useHosts } from '../remote/hosts';
import { useWorn } from '../looks/worn';
import { token, useTheme } from '../state/preferences';
import { IconButton } from '../ui/Button';
import { PageLead } from '../ui/Page';
import { toast } from '../ui/toast';
import { GatePage, OpenOnHost } from './GatePage';
import { FirstHost, HostsPage } from './Hosts';
import { useInstallation } from './install';
import { useT } from './messages';
import { More } from './More';
import css from './Phone.module.css';
import { PushFrom, useSubscription } from './push';

const AppSettings = lazy(async () => ({ default: (await import('./AppSettings')).AppSettings }));

export function Frame(): ReactNode {
  const [[path], tabs] = [useLocation(), useTabs()];
  const home = tabs.find(({ within }) => within.test(path))?.href ?? '/';
  return (
    <PageLead value={path !== home && <Back otherwise={home} />}>
      {currentHost === null ? (
        <main className={shell.shell}>
          <FirstHost />
        </main>
      ) : (
        <Shell tabs={tabs}>
          <Switch>
            <Route path="/">
              <Home title={tabs[0]?.label} />
            </Route>
            <Route path="/more" component={More} />
            <Route path="/hosts" component={HostsPage} />
            <Route path="/settings/general" component={AppSettings} />
            <Route path="/open/:host/*">{(at) => <OpenOnHost host={at.host} path={`/${at['*']}`} />}</Route>
            <Route path="/g/:id">{({ id }) => <GatePage key={id} id={id} />}</Route>
            <Route component={Pages} />
          </Switch>
        </Shell>
      )}
      <Surroundings />
      {currentHost !== null && <Pushes />}
    </PageLead>
  );
}

function useTabs(): Tab[] {
  const [t, appWords, common] = [useT(), useAppWords(), useCommon()];
  return [
    { href: '/', label: t('gates'), icon: Inbox, within: /^\/($|g\/|open\/)/ },
    { href: '/chats', label: common('chats'), icon: MessagesSquare, within: /^\/(chats|s\/)/ },
    { href: '/runs', label: common('runs'), icon: Workflow, within: /^\/r/ },
    {
      href: '/workspaces',
      label: appWords('workspaces'),
      icon: FolderGit2,
      within: /^\/(w|automations|memory|outside|project)/,
    },
    { href: '/more', label: t('more'), icon: Ellipsis, within: /^\/(more|hosts|library|settings)/ },
  ];
}

/** An installed app on an iPhone has no other way back. The entry that the app was loaded at has nothing before it. */
function Back({ otherwise }: { otherwise: string }): ReactNode {
  const back = () => (history.state === FIRST ? navigate(otherwise, { replace: true }) : history.back());
  return <IconButton className={css.back} icon={ChevronLeft} label={useT()('back')} onClick={back} />;
}

const FIRST = 'first';

/** The system's bars, and the word that a new release has been fetched. */
function Surroundings(): null {
  const [t, theme, update] = [useT(), useTheme(), useInstallation((it) => it.update)];
  const look = useWorn((it) => it.css);
  useEffect(() => history.replaceState(FIRST, ''), []);
  useEffect(() => {
    document.querySelector('meta[name=theme-color]')?.setAttribute('content', token('--bg'));
  }, [theme, look]);
  useEffect(() => {
    if (!update) return;
    const action = { label: t('update'), onClick: update };
    toast(t('updateReady'), { id: 'update', action, duration: 20_000 });
  }, [t, update]);
  return null;
}

function Pushes(): ReactNode {
  const [hosts, waiting] = [useHosts((it) => it.hosts), useAllGates().length];
  useSubscription();
  useEffect(() => {
    if ('setAppBadge' in navigator) navigator.setAppBadge(waiting).catch(() => {});
  }, [waiting]);
  return hosts.map(({ key }) => <PushFrom key={key} host={key} />);
}
