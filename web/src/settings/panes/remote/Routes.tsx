// The ways in. Each is off until it is turned on here.

import { type ReactNode, useState } from 'react';
import { isAway } from '../../../hosts/here';
import { useCommon } from '../../../i18n/common';
import { call } from '../../../protocol/client';
import type { RemoteSettings, RemoteView } from '../../../protocol/generated';
import { useAction } from '../../../protocol/queries';
import { confirm } from '../../../ui/Dialog';
import { Switch } from '../../../ui/Field';
import { Card, Section } from '../../../ui/Page';
import { Badge } from '../../../ui/Status';
import { Entry } from '../../fields';
import { Line, Problems, Refused } from '../../parts';
import { endCode } from './code';
import { t, useT } from './messages';

const ROUTES = ['lan', 'port', 'addresses', 'ssh', 'relay'] as const;

/** Whether it was saved. */
async function save(change: Partial<RemoteSettings>): Promise<boolean> {
  const { settings } = await call('remote/get', {});
  const mayCut = isAway && ROUTES.some((key) => key in change && settings[key]);
  const question = { title: t('cutTitle'), text: t('cutText'), action: t('change'), danger: true };
  if (mayCut && !(await confirm(question))) return false;
  // A code names the routes that there were when it was made.
  await endCode();
  await call('remote/set', { settings: { ...settings, ...change } });
  return true;
}

function portOf(text: string): number {
  const port = text.normalize('NFKC');
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) throw new Error(t('badPort'));
  return Number(port);
}

export function Routes({ view }: { view: RemoteView }): ReactNode {
  const t = useT();
  const { name, lan, port, addresses, ssh, relay, app } = view.settings;
  const turning = useAction((lan: boolean) => save({ lan }), { inline: true });
  const state = (isOn: boolean) => <Badge tone={isOn ? 'good' : 'neutral'}>{t(isOn ? 'on' : 'off')}</Badge>;
  const problem = (text: string | null) => <Problems problems={text ? [text] : []} />;
  const relayState = view.relay_problem ? (
    <Badge tone="warn">{t('notConnected')}</Badge>
  ) : view.is_on_relay ? (
    <Badge tone="good">{t('connected')}</Badge>
  ) : (
    state(!!relay)
  );
  const listening = (
    <>
      {view.addresses.length > 0 && <code className="dim">{view.addresses.join('  ')}</code>}
      {problem(view.listen_problem)}
      <Refused error={turning.error} />
    </>
  );
  return (
    <Section title={t('routes')}>
      <Card>
        <Line title={t('lan')} marks={state(lan)} text={t('lanText')} below={listening}>
          <Switch label={t('lan')} checked={lan} onChange={(isOn) => turning.mutate(isOn)} />
        </Line>
        {lan && (
          <Text
            of="addresses"
            stored={addresses.join(', ')}
            placeholder="desk.example.com"
            toChange={(text) => ({ addresses: text.split(/[\s,，、]+/).filter(Boolean) })}
          />
        )}
        <Text of="ssh" stored={ssh} marks={state(!!ssh)} placeholder="user@host" />
        {(lan || ssh) && (
          <Text of="port" stored={String(port)} toChange={(text) => ({ port: portOf(text) })} />
        )}
        <Text
          of="relay"
          stored={relay}
          marks={relayState}
          placeholder="wss://relay.example.com"
          below={problem(view.relay_problem)}
        />
      </Card>
      <Card>
        <Text of="name" stored={name} toChange={(name) => ({ name })} />
        <Text of="app" stored={app} placeholder="https://app.example.com" />
      </Card>
    </Section>
  );
}

interface TextProps {
  of: Exclude<keyof RemoteSettings, 'lan'>;
  stored: string | null;
  placeholder?: string;
  marks?: ReactNode;
  below?: ReactNode;
  /** It may throw. Without it, an empty field turns the setting off. */
  toChange?: (text: string) => Partial<RemoteSettings>;
}

function Text({ of, stored, placeholder, marks, below, toChange }: TextProps): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [draft, setDraft] = useState<string>();
  const saving = useAction(
    async (text: string) => {
      if (await save(toChange ? toChange(text) : { [of]: text || null })) setDraft(undefined);
    },
    { inline: true },
  );
  const onText = (text: string) => {
    saving.reset();
    setDraft(text === (stored ?? '') ? undefined : text);
  };
  const notes = (
    <>
      {below}
      <Refused error={saving.error} />
    </>
  );
  return (
    <Line title={t(of)} marks={marks} text={t(`${of}Text`)} below={notes}>
      <Entry
        label={t(of)}
        placeholder={placeholder}
        value={draft ?? stored ?? ''}
        action={draft === undefined ? undefined : common('save')}
        isReady={draft !== undefined}
        busy={saving.isPending}
        aria-invalid={saving.isError}
        onText={onText}
        onEnter={() => saving.mutate(draft?.trim() ?? '')}
        onCancel={() => onText(stored ?? '')}
      />
    </Line>
  );
}
