// Which workspace and which agent a pane is about.

import { Bot, Folder } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useCommon } from '../i18n/common';
import type { AgentStatus } from '../protocol/generated';
import { useAgents } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { records } from '../state/records';
import { NOWHERE } from '../status/meters';
import { Button } from '../ui/Button';
import { Picker } from '../ui/Menu';
import { Card } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { useT } from './messages';

const chosen = records<string>('settings-choice', 1, '');

export interface Place {
  at: typeof NOWHERE;
  /** The chosen workspace's name. */
  name: string | undefined;
  picker: ReactNode;
}

/** Each pane has its own choice, since listing a project's MCP servers may start them. `none` names the lack of one. */
export function usePlace(pane: string, none?: string): Place {
  const t = useT();
  const [id, setId] = chosen.useRecord(pane);
  const workspaces = useOverview().data?.workspaces.filter((it) => !it.archived) ?? [];
  const workspace = workspaces.find((it) => it.id === id);
  const options = [
    { value: '', label: none ?? t('noWorkspace') },
    ...workspaces.map((it) => ({ value: it.id, label: it.name, detail: it.folder })),
  ];
  return {
    at: workspace ? { ...NOWHERE, folder: workspace.folder } : NOWHERE,
    name: workspace?.name,
    picker: (
      <Picker
        label={t('workspace')}
        icon={Folder}
        value={workspace?.id ?? ''}
        options={options}
        onChange={setId}
      />
    ),
  };
}

/** Shows its children for one of the installed agents. */
export function PerAgent({
  only = () => true,
  children,
}: {
  only?: (agent: AgentStatus) => boolean;
  children: (agent: AgentStatus, picker: ReactNode) => ReactNode;
}): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [, go] = useLocation();
  const [id, setId] = chosen.useRecord('agent');
  const show = (all: AgentStatus[]) => {
    const agents = all.filter((it) => it.installed && only(it));
    const agent = agents.find((it) => it.id === id) ?? agents[0];
    if (!agent) {
      const action = <Button onClick={() => go('/settings/agents')}>{t('seeAgents')}</Button>;
      return (
        <Card>
          <Empty icon={Bot} title={t('noAgent')} action={action} />
        </Card>
      );
    }
    const options = agents.map((it) => ({ value: it.id, label: it.name }));
    return children(
      agent,
      <Picker label={common('agent')} icon={Bot} value={agent.id} options={options} onChange={setId} />,
    );
  };
  return <Loaded from={useAgents()}>{show}</Loaded>;
}

/** One of Flowsmith's own, as against one that the person added. */
export function isKnown(agent: AgentStatus): boolean {
  return agent.sign_in !== null;
}
