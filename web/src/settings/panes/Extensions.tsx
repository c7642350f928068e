// Each agent's MCP servers and plugins, through its own commands.

import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { openTerminal } from '../../dock/terminals';
import { useCommon } from '../../i18n/common';
import { call } from '../../protocol/client';
import type { AgentStatus, ExtensionAction, ExtensionsView, ServerStatus } from '../../protocol/generated';
import { refresh, useAction, useCall } from '../../protocol/queries';
import { Button } from '../../ui/Button';
import { confirm } from '../../ui/Dialog';
import { SearchField } from '../../ui/Field';
import { Card } from '../../ui/Page';
import { Empty, Loaded } from '../../ui/States';
import { Badge, type Tone } from '../../ui/Status';
import { toast } from '../../ui/toast';
import { isKnown, PerAgent, usePlace } from '../choices';
import { Adder } from '../fields';
import { Line, matches, Problems, Rows, Toolbar } from '../parts';
import css from '../Settings.module.css';
import { useAfterTerminal } from './afterTerminal';
import { useT } from './messages';

const TONES: Partial<Record<ServerStatus, Tone>> = {
  connected: 'good',
  failed: 'bad',
  'needs-auth': 'warn',
  pending: 'warn',
};

interface ListProps {
  agent: AgentStatus;
  view: ExtensionsView;
  query: string;
  act: (action: ExtensionAction, name: string) => Promise<void>;
}

export function Servers(): ReactNode {
  return (
    <PerAgent only={isKnown}>{(agent, picker) => <Pane {...{ agent, picker }} List={ServerList} />}</PerAgent>
  );
}

export function Plugins(): ReactNode {
  return (
    <PerAgent only={isKnown}>{(agent, picker) => <Pane {...{ agent, picker }} List={PluginList} />}</PerAgent>
  );
}

function Pane({
  agent,
  picker,
  List,
}: {
  agent: AgentStatus;
  picker: ReactNode;
  List: (props: ListProps) => ReactNode;
}): ReactNode {
  const t = useT();
  const [query, setQuery] = useState('');
  const place = usePlace('extensions');
  const params = { ...place.at, agent: agent.id };
  // Listing starts the agent several times, and its servers.
  const list = useCall('extension/list', params, { staleTime: 60_000 });
  useAfterTerminal('extension/list');
  const act = async (action: ExtensionAction, name: string) => {
    const outcome = await call('extension/act', { ...params, action, name });
    if (outcome.type === 'interactive') {
      return openTerminal({
        folder: place.name && params.folder,
        program: [outcome.program, ...outcome.args],
        agent: params.agent,
      });
    }
    await refresh('extension/list', 'asset/list');
    toast(t('done'), { description: outcome.output.trim().split('\n').slice(-3).join('\n') });
  };
  return (
    <div className={css.stack}>
      <Toolbar>
        {picker}
        {place.picker}
        <SearchField label={t('filter')} value={query} onChange={setQuery} />
        <Button icon={RefreshCw} busy={list.isFetching} onClick={() => void list.refetch()}>
          {t('refresh')}
        </Button>
      </Toolbar>
      <Loaded from={list}>
        {(view) => (
          <>
            <Problems problems={view.problems} />
            <List {...{ agent, view, query, act }} />
          </>
        )}
      </Loaded>
    </div>
  );
}

function Act({
  label,
  quiet,
  run,
}: {
  label: string;
  quiet?: boolean;
  run: () => Promise<unknown>;
}): ReactNode {
  const action = useAction(run);
  return (
    <Button small look={quiet ? 'quiet' : 'plain'} busy={action.isPending} onClick={() => action.mutate()}>
      {label}
    </Button>
  );
}

function ServerList({ agent, view: { servers, actions }, query, act }: ListProps): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const empty = servers?.length
    ? common('noMatch')
    : t(servers ? 'noServers' : 'unlisted', { name: agent.name });
  return (
    <Rows
      items={servers?.filter((it) => matches(query, it.name, it.target)) ?? []}
      empty={<Empty small title={empty} />}
    >
      {({ name, target, status, detail }) => {
        // A server that is a program has no sign-in.
        const hasSignIn =
          status === 'needs-auth' || (status !== 'unsupported' && /^(https?:|$)/.test(target));
        const text = (
          <>
            <code>{target}</code>
            {status !== 'connected' && <p>{detail}</p>}
          </>
        );
        return (
          <Line
            key={name}
            title={name}
            marks={<Badge tone={TONES[status]}>{t(`server.${status}`)}</Badge>}
            text={text}
          >
            {hasSignIn && status !== 'needs-auth' && actions.includes('logout') && (
              <Act quiet label={t('logout')} run={() => act('logout', name)} />
            )}
            {hasSignIn && actions.includes('login') && (
              <Act label={t('login')} run={() => act('login', name)} />
            )}
          </Line>
        );
      }}
    </Rows>
  );
}

function PluginList({ agent, view: { plugins, actions }, query, act }: ListProps): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const empty = plugins?.length
    ? common('noMatch')
    : t(plugins ? 'noPlugins' : 'unlisted', { name: agent.name });
  const shown = (plugins ?? [])
    .filter((it) => matches(query, it.name, it.description))
    .sort((a, b) => Number(b.installed) - Number(a.installed));
  const uninstall = async (name: string) => {
    const question = { title: t('uninstallTitle', { name }), text: t('uninstallText', { name: agent.name }) };
    if (await confirm({ ...question, action: t('uninstall'), danger: true })) await act('uninstall', name);
  };
  const adder = (
    <Adder
      id={`plugin ${agent.id}`}
      label={t('pluginName')}
      placeholder={t('pluginName')}
      action={t('install')}
      add={(name) => act('install', name)}
    />
  );
  return (
    <>
      <Rows items={shown} empty={<Empty small title={empty} />}>
        {({ name, version, description, installed, enabled }) => (
          <Line
            key={name}
            title={name}
            marks={
              <>
                {version && <span className="dim">{version}</span>}
                {installed && (
                  <Badge tone={enabled ? 'good' : 'neutral'}>
                    {t(enabled ? 'installed' : 'server.disabled')}
                  </Badge>
                )}
              </>
            }
            text={description && <p className={css.clamp}>{description}</p>}
          >
            {installed && actions.includes('uninstall') && (
              <Act quiet label={t('uninstall')} run={() => uninstall(name)} />
            )}
            {!installed && actions.includes('install') && (
              <Act label={t('install')} run={() => act('install', name)} />
            )}
          </Line>
        )}
      </Rows>
      {actions.includes('install') && (
        <Card>
          <Line
            title={t('installPlugin')}
            text={t('installPluginText', { name: agent.name })}
            below={adder}
          />
        </Card>
      )}
    </>
  );
}
