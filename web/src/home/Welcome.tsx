// The first visit: the agents that were found, a way to open a repository, the demo, and automatic distilling.

import type { UseMutationResult } from '@tanstack/react-query';
import { Bot, FolderGit2, Play, RefreshCw } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { ICON, navigate } from '../app/address';
import { addressOf } from '../app/places';
import { useHost } from '../hosts/here';
import { baseName } from '../i18n/format';
import { call, newCommand, startingFolder } from '../protocol/client';
import type { AgentStatus } from '../protocol/generated';
import { useAction, useAgents } from '../protocol/queries';
import { Button, CopyButton } from '../ui/Button';
import { Card, Row, Section } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Badge } from '../ui/Status';
import { newWorkspace } from '../workspaces/actions';
import css from './home.module.css';
import { useT } from './messages';

const SUGGESTED = 3;

const Offer = lazy(async () => ({ default: (await import('../memory/Offer')).Offer }));

export function useOpenInPlace(): UseMutationResult<void, Error, string> {
  return useAction(async (folder: string) => {
    const params = { command: newCommand(), folders: [folder], hooks: [] };
    navigate(addressOf((await call('workspace/create', { ...params, isolation: 'none' })).id));
  });
}

export function OwnRepository(): ReactNode {
  const [t, folder, open] = [useT(), startingFolder(), useOpenInPlace()];
  return (
    <Card className={css.way}>
      <h3>
        <FolderGit2 />
        {t('openRepo')}
      </h3>
      <p>{t('openRepoText')}</p>
      <div>
        {folder && (
          <Button look="primary" title={folder} busy={open.isPending} onClick={() => open.mutate(folder)}>
            {t('openHere', { name: baseName(folder) })}
          </Button>
        )}
        <Button look={folder ? 'plain' : 'primary'} onClick={() => void newWorkspace('worktree')}>
          {t(folder ? 'chooseOther' : 'chooseRepo')}
        </Button>
      </div>
    </Card>
  );
}

export function Welcome(): ReactNode {
  const [t, host] = [useT(), useHost()];
  const agents = useAgents();
  const demo = useAction(async () =>
    navigate(addressOf((await call('demo/start', { command: newCommand() })).id)),
  );
  const lookAgain = (
    <Button
      small
      look="quiet"
      icon={RefreshCw}
      busy={agents.isFetching}
      onClick={() => void agents.refetch()}
    >
      {t('lookAgain')}
    </Button>
  );
  return (
    <div className={css.welcome}>
      <header>
        <img src={ICON} alt="" width={40} height={40} />
        <h2>{t('welcome')}</h2>
        <p>{t('pitch')}</p>
      </header>
      <div className={css.ways}>
        <OwnRepository />
        <Card className={css.way}>
          <h3>
            <Play />
            {t('demo')}
          </h3>
          <p>{t('demoText')}</p>
          <div>
            <Button busy={demo.isPending} onClick={() => demo.mutate()}>
              {t('startDemo')}
            </Button>
          </div>
        </Card>
      </div>
      <Section title={host?.key ? t('agentsOn', { name: host.name }) : t('agents')} action={lookAgain}>
        <Card>
          <Loaded from={agents}>{(agents) => <Agents agents={agents} />}</Loaded>
        </Card>
      </Section>
      <Suspense>
        <Offer />
      </Suspense>
    </div>
  );
}

function Agents({ agents }: { agents: AgentStatus[] }): ReactNode {
  const t = useT();
  const found = agents.filter((agent) => agent.installed);
  const shown = found.length > 0 ? found : agents.filter((agent) => agent.install).slice(0, SUGGESTED);
  return (
    <>
      {found.length === 0 && <Empty small title={t('noAgent')} />}
      {shown.map(({ id, name, version, installed, install, signed_in, sign_in }) => (
        <Row key={id}>
          <Bot className="dim" />
          <strong className={css.agent}>{name}</strong>
          <span className="spacer truncate dim mono">{installed ? version : install}</span>
          {!installed && <CopyButton text={install ?? ''} />}
          {installed && signed_in === null && <Badge>{t('installed')}</Badge>}
          {signed_in === true && <Badge tone="good">{t('signedIn')}</Badge>}
          {installed && signed_in === false && (
            <Badge tone="warn" title={sign_in ?? undefined}>
              {t('signedOut')}
            </Badge>
          )}
        </Row>
      ))}
      {shown.length < agents.length && (
        <Row href="/settings/agents" className="dim">
          {t('others', { count: agents.length - shown.length })}
        </Row>
      )}
    </>
  );
}
