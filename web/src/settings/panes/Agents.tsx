// Every agent with its state; and all their proxies at a glance.

import { ChevronRight, Plus, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommands } from '../../app/commands';
import { call } from '../../protocol/client';
import type { AgentStatus } from '../../protocol/generated';
import { useAction, useAgents } from '../../protocol/queries';
import { AgentState } from '../../status/AgentState';
import { Button, IconButton } from '../../ui/Button';
import { Dialog, show } from '../../ui/Dialog';
import { Field, Input } from '../../ui/Field';
import { Card, Section } from '../../ui/Page';
import { Empty, Loaded } from '../../ui/States';
import { Badge } from '../../ui/Status';
import { toast } from '../../ui/toast';
import { save } from '../config';
import { ChoiceSetting } from '../fields';
import { useT } from '../messages';
import { Refusal, Rows, Toolbar } from '../parts';
import css from '../Settings.module.css';
import { AgentDetails, commandOf, ProxySetting } from './AgentDetails';

export function Agents(): ReactNode {
  const t = useT();
  const agents = useAgents();
  const [open, setOpen] = useState<string>();
  const updates = useAction(async () => {
    const all = await call('agent/list', { updates: true });
    if (!all.some((it) => it.update ?? it.update_error)) toast(t('noUpdates'));
    return all;
  });
  const add = async () =>
    setOpen(await show<string>((close) => <AddAgent taken={agents.data ?? []} close={close} />));
  useCommands([
    { label: t('addAgent'), icon: Plus, run: add },
    { label: t('checkUpdates'), icon: RefreshCw, run: () => updates.mutate() },
  ]);
  const row = (agent: AgentStatus) => (
    <AgentRow
      key={agent.id}
      // What was found for another version no longer holds.
      agent={{
        ...agent,
        ...newsOf(updates.data?.find((it) => it.id === agent.id && it.version === agent.version)),
      }}
      isOpen={open === agent.id}
      toggle={() => setOpen(open === agent.id ? undefined : agent.id)}
    />
  );
  const actions = (
    <Toolbar>
      <IconButton
        small
        icon={RefreshCw}
        label={t('lookAgain')}
        busy={agents.isFetching}
        onClick={() => void agents.refetch()}
      />
      <Button small busy={updates.isPending} onClick={() => updates.mutate()}>
        {t('checkUpdates')}
      </Button>
      <Button small icon={Plus} onClick={() => void add()}>
        {t('addAgent')}
      </Button>
    </Toolbar>
  );
  const lists = (all: AgentStatus[]) => {
    const [installed, missing] = [all.filter((it) => it.installed), all.filter((it) => !it.installed)];
    const options = [
      { value: '', label: t('firstInstalled') },
      ...installed.map((it) => ({ value: it.id, label: it.name })),
    ];
    return (
      <>
        <Card>
          <ChoiceSetting
            path={['agent']}
            title={t('defaultAgent')}
            text={t('defaultAgentText')}
            options={options}
          />
        </Card>
        <Section title={t('installed')} action={actions}>
          <Rows items={installed} empty={<Empty small title={t('noneInstalled')} />}>
            {row}
          </Rows>
        </Section>
        {missing.length > 0 && (
          <Section title={t('missing')}>
            <Card>{missing.map(row)}</Card>
          </Section>
        )}
      </>
    );
  };
  return (
    <Loaded from={agents} rows={6}>
      {lists}
    </Loaded>
  );
}

function newsOf(agent: AgentStatus | undefined): Partial<AgentStatus> {
  return agent ? { update: agent.update, update_error: agent.update_error } : {};
}

function AgentRow({
  agent,
  isOpen,
  toggle,
}: {
  agent: AgentStatus;
  isOpen: boolean;
  toggle: () => void;
}): ReactNode {
  const t = useT();
  return (
    <div role="group" aria-label={agent.name}>
      <button type="button" className={css.agent} aria-expanded={isOpen} onClick={toggle} data-stop>
        <ChevronRight />
        <strong className="truncate">{agent.name}</strong>
        <span className="dim truncate">{agent.version}</span>
        <span className="spacer" />
        {agent.update && <Badge tone="accent">{t('update', { version: agent.update })}</Badge>}
        {agent.update_error && <Badge tone="warn">{t('updateFailed')}</Badge>}
        {agent.installed && <AgentState agent={agent} />}
      </button>
      {isOpen && <AgentDetails agent={agent} />}
    </div>
  );
}

function AddAgent({ taken, close }: { taken: AgentStatus[]; close: (id?: string) => void }): ReactNode {
  const t = useT();
  const [name, setName] = useState('');
  const [command, setCommand] = useState('');
  const adding = useAction(
    async () => {
      const id = name.trim();
      if (!/^[\p{L}\p{N}_.-]+$/u.test(id)) throw new Error(t('badId'));
      if (taken.some((it) => it.id.toLowerCase() === id.toLowerCase())) throw new Error(t('takenId'));
      await save(['agents', id, 'command'], commandOf(command));
      close(id);
    },
    { inline: true },
  );
  const button = (
    <Button type="submit" look="primary" busy={adding.isPending} disabled={!name.trim() || !command.trim()}>
      {t('add')}
    </Button>
  );
  return (
    <Dialog
      title={t('addAgent')}
      description={t('addAgentText')}
      onClose={() => close()}
      onSubmit={() => adding.mutate()}
      actions={button}
    >
      <Field label={t('agentId')}>
        <Input value={name} placeholder="mine" onChange={(event) => setName(event.target.value)} />
      </Field>
      <Field label={t('command')} hint={t('commandText')}>
        <Input
          value={command}
          placeholder="my-agent --acp"
          onChange={(event) => setCommand(event.target.value)}
        />
      </Field>
      <Refusal error={adding.error} />
    </Dialog>
  );
}

export function Proxies(): ReactNode {
  const t = useT();
  const lists = (all: AgentStatus[]) =>
    (['installed', 'missing'] as const).map((group) => {
      const agents = all.filter((it) => it.installed === (group === 'installed'));
      return (
        agents.length > 0 && (
          <Section key={group} title={t(group)}>
            <Card>
              {agents.map((it) => (
                <ProxySetting key={it.id} agent={it.id} title={it.name} />
              ))}
            </Card>
          </Section>
        )
      );
    });
  return (
    <Loaded from={useAgents()} rows={6}>
      {lists}
    </Loaded>
  );
}
