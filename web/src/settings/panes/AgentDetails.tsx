// One agent: where it is, how to install it and sign in, and its own settings.

import type { ReactNode } from 'react';
import { openTerminal } from '../../dock/terminals';
import { useCommon } from '../../i18n/common';
import type { AgentStatus } from '../../protocol/generated';
import { useAction } from '../../protocol/queries';
import { Button, CopyButton } from '../../ui/Button';
import { confirm } from '../../ui/Dialog';
import { isKnown } from '../choices';
import { save, useConfig } from '../config';
import { Adder, Items, ListSetting, TextSetting, VariableSetting } from '../fields';
import { t as say, useT } from '../messages';
import { Line, Refusal } from '../parts';
import css from '../Settings.module.css';
import { joinWords, splitWords } from '../words';
import { useAfterTerminal } from './afterTerminal';

const SECRET = /key|token|secret|password|credential|auth/i;

export function commandOf(line: string): string[] {
  const words = splitWords(line);
  if (!words) throw new Error(say('openQuote'));
  if (words.length === 0) throw new Error(say('needsCommand'));
  return words;
}

export function AgentDetails({ agent }: { agent: AgentStatus }): ReactNode {
  const t = useT();
  const config = useConfig();
  const own = ['agents', agent.id];
  return (
    <div className={css.details}>
      {agent.path && (
        <Line title={t('program')} text={<code>{agent.path}</code>}>
          <CopyButton text={agent.path} />
        </Line>
      )}
      {agent.update_error && <Line title={t('updates')} text={agent.update_error} />}
      {isKnown(agent) && (!agent.installed || agent.update) && (
        <Line title={t('install')} text={agent.install ? <code>{agent.install}</code> : t('fromMaker')}>
          {agent.install && <CopyButton text={agent.install} />}
        </Line>
      )}
      {agent.path && agent.sign_in && <Account agent={agent.id} program={agent.path} how={agent.sign_in} />}
      <TextSetting
        path={[...own, 'command']}
        title={t('command')}
        text={t('commandText')}
        placeholder={isKnown(agent) ? t('onPath') : undefined}
        stored={joinWords(config.list(...own, 'command'))}
        toValue={(line) => (line || !isKnown(agent) ? commandOf(line) : undefined)}
      />
      <ProxySetting agent={agent.id} title={t('proxy')} />
      <VariableSetting path={[...own, 'time_zone']} title={t('timeZone')} placeholder="Asia/Shanghai" />
      <Variables path={[...own, 'env']} />
      <ListSetting
        path={[...own, 'state']}
        title={t('state')}
        text={t('stateText')}
        placeholder={`~/.${agent.id}`}
      />
      {!isKnown(agent) && <Removal agent={agent.id} />}
    </div>
  );
}

export function ProxySetting({ agent, title }: { agent: string; title: string }): ReactNode {
  const check = (address: string) => {
    if (!/^([a-z][a-z\d]*:\/\/[^\s/]+\/?|[^\s/]+:\d+)$/i.test(address)) throw new Error(say('badProxy'));
  };
  return (
    <VariableSetting
      path={['agents', agent, 'proxy']}
      title={title}
      placeholder="http://127.0.0.1:7890"
      check={check}
    />
  );
}

/** `how` is the daemon's English sentence. Its command, slash command and variables are said again in our words. */
function Account({ agent, program, how }: { agent: string; program: string; how: string }): ReactNode {
  const t = useT();
  useAfterTerminal('agent/list');
  const command = /`(.+?)`/.exec(how)?.[1];
  const slash = / (\/\w+)/.exec(how)?.[1];
  const names = how.match(/\b[A-Z]+(_[A-Z]+)+\b/g)?.join(', ');
  const sentences = [
    command && t('signIn.run', { command }),
    slash && t('signIn.slash', { slash }),
    names && t('signIn.variables', { names }),
  ];
  return (
    <Line title={t('account')} text={sentences.filter(Boolean).join(' ') || how}>
      {command && (
        <Button
          onClick={() => void openTerminal({ agent, program: [program, ...command.split(' ').slice(1)] })}
        >
          {t('signIn')}
        </Button>
      )}
    </Line>
  );
}

function Variables({ path }: { path: string[] }): ReactNode {
  const t = useT();
  const config = useConfig();
  const names = config.keys(...path);
  const removing = useAction((name: string) => save([...path, name], undefined), { inline: true });
  const add = async (line: string) => {
    const [, name, value] = /^([^\s=]+)\s*=\s*(.*)$/.exec(line) ?? [];
    if (!name) throw new Error(t('badVariable'));
    await save([...path, name], value);
  };
  const items = names.map((name) => ({
    name,
    value: SECRET.test(name) ? '••••••••' : (config.text(...path, name) ?? ''),
  }));
  const below = (
    <>
      <Items items={items} onRemove={(index) => removing.mutate(names[index] ?? '')} />
      <Refusal error={removing.error} />
      <Adder id={path.join('\n')} label={t('variables')} placeholder="NAME=value" add={add} />
    </>
  );
  return <Line title={t('variables')} text={t('variablesText')} below={below} />;
}

function Removal({ agent }: { agent: string }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const config = useConfig();
  const removing = useAction(
    async () => {
      const question = {
        title: t('removeOne', { name: agent }),
        text: t('removeAgentText'),
        action: common('remove'),
      };
      if (!(await confirm({ ...question, danger: true }))) return;
      const isOther = (id: string) => id.toLowerCase() !== agent.toLowerCase();
      const failover = config.list('failover');
      if (!failover.every(isOther)) await save(['failover'], failover.filter(isOther));
      if (!isOther(config.text('agent') ?? '')) await save(['agent'], undefined);
      await save(['agents', agent], undefined);
    },
    { inline: true },
  );
  return (
    <Line title={t('removeAgent')} below={<Refusal error={removing.error} />}>
      <Button look="danger" onClick={() => removing.mutate()}>
        {common('remove')}
      </Button>
    </Line>
  );
}
