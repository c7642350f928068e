// The page at each address. All but Home load when they are first wanted.

import { Compass } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { Home } from '../home/Home';
import { useCommon } from '../i18n/common';
import { Page } from '../ui/Page';
import { Empty } from '../ui/States';
import { useT } from './messages';
import { WorkspacesPage } from './Sidebar';

const PlacePage = lazy(async () => ({ default: (await import('../workspaces/PlacePage')).PlacePage }));
const RunPage = lazy(async () => ({ default: (await import('../runs/RunPage')).RunPage }));
const History = lazy(async () => ({ default: (await import('../runs/History')).History }));
const ChatsPage = lazy(async () => ({ default: (await import('../chat/ChatsPage')).ChatsPage }));
const Library = lazy(async () => ({ default: (await import('../library/Library')).Library }));
const Automations = lazy(async () => ({ default: (await import('../automations/Automations')).Automations }));
const MemoryPage = lazy(async () => ({ default: (await import('../memory/MemoryPage')).MemoryPage }));
const OutsidePage = lazy(async () => ({ default: (await import('../outside/OutsidePage')).OutsidePage }));
const ProjectPage = lazy(async () => ({ default: (await import('../project/ProjectPage')).ProjectPage }));
const SettingsPage = lazy(async () => ({ default: (await import('../settings/SettingsPage')).SettingsPage }));

export function Pages(): ReactNode {
  const [t, common] = [useT(), useCommon()];
  return (
    <Switch>
      <Route path="/">
        <Home />
      </Route>
      <Route path={/^\/[ws]\/(?<id>[ws]\d+)(?:\/(?<tab>runs|changes|files))?$/}>
        {({ id = '', tab }) => <PlacePage id={id} tab={tab} />}
      </Route>
      <Route path="/r/:run/:tab?">{({ run, tab }) => <RunPage key={run} run={run} tab={tab} />}</Route>
      <Route path="/runs">
        <Page title={common('runs')}>
          <History />
        </Page>
      </Route>
      <Route path="/chats">
        <ChatsPage />
      </Route>
      <Route path="/workspaces">
        <WorkspacesPage />
      </Route>
      <Route path="/library/:section?/:source?">
        {({ section, source }) => <Library section={section} source={source} />}
      </Route>
      <Route path="/automations/:tab?">{({ tab }) => <Automations tab={tab} />}</Route>
      <Route path="/memory/:tab?">{({ tab }) => <MemoryPage tab={tab} />}</Route>
      <Route path="/outside">
        <OutsidePage />
      </Route>
      <Route path="/project/:tab?">{({ tab }) => <ProjectPage tab={tab} />}</Route>
      <Route path="/settings/:pane?">{({ pane }) => <SettingsPage pane={pane} />}</Route>
      <Route>
        <Page title={t('noPage')}>
          <Empty icon={Compass} title={t('noPage')} />
        </Page>
      </Route>
    </Switch>
  );
}
