// The quota meters: their readings, and those that can be installed.

import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../../i18n/common';
import { call } from '../../protocol/client';
import type { MeterView } from '../../protocol/generated';
import { refresh, useAction, useCall } from '../../protocol/queries';
import { NOWHERE, useMeters } from '../../status/meters';
import { Readings } from '../../status/Readings';
import { Button } from '../../ui/Button';
import { confirm } from '../../ui/Dialog';
import { Switch } from '../../ui/Field';
import { Card, Section } from '../../ui/Page';
import { Empty, Loaded } from '../../ui/States';
import { Badge } from '../../ui/Status';
import { useConfig } from '../config';
import { Adder } from '../fields';
import { Line, Problems, Rows } from '../parts';
import css from '../Settings.module.css';
import { Catalogues } from './Market';
import { useT } from './messages';

export function Meters(): ReactNode {
  const t = useT();
  const readings = useMeters();
  const hasRemote = useConfig()
    .list('catalogues')
    .some((it) => it.includes(':'));
  const [isAsked, setIsAsked] = useState(false);
  const mayList = isAsked || !hasRemote;
  const catalogue = useCall('meter/list', NOWHERE, { enabled: mayList });
  const fetching = useAction(async () => {
    const { problems } = await call('meter/list', { ...NOWHERE, refresh: true });
    await refresh('meter/list');
    return problems;
  });
  const install = useInstall();
  const fetchAgain = hasRemote && isAsked && (
    <Button small icon={RefreshCw} busy={fetching.isPending} onClick={() => fetching.mutate()}>
      {t('fetchAgain')}
    </Button>
  );
  const list = (
    <Button small onClick={() => setIsAsked(true)}>
      {t('list')}
    </Button>
  );
  const adder = (
    <Adder
      id="meter"
      label={t('fromFolder')}
      placeholder="~/meters/acme"
      action={t('install')}
      add={(folder) => install(folder, folder)}
    />
  );
  return (
    <>
      <Section title={t('readings')}>
        <Card>
          <Loaded from={readings}>{(all) => <Readings readings={all} />}</Loaded>
        </Card>
      </Section>
      <Section title={t('available')} action={fetchAgain}>
        {mayList ? (
          <Loaded from={catalogue}>
            {({ meters, problems }) => (
              <>
                <Problems problems={[...new Set([...problems, ...(fetching.data ?? [])])]} />
                <Rows items={meters} empty={null}>
                  {(meter) => <Meter key={meter.id} meter={meter} />}
                </Rows>
              </>
            )}
          </Loaded>
        ) : (
          <Card>
            <Empty small title={t('remote')} action={list} />
          </Card>
        )}
      </Section>
      <Card>
        <Line title={t('fromFolder')} text={t('fromFolderText')} below={adder} />
      </Card>
      <Catalogues />
    </>
  );
}

/** Installs a plugin, by id or folder, once the person has agreed that it may run. */
function useInstall(): (meter: string, name: string) => Promise<void> {
  const t = useT();
  return async (meter, name) => {
    const question = { title: t('installTitle', { name }), text: t('meterCaution'), action: t('install') };
    if (await confirm(question)) await change(meter, true);
  };
}

async function change(id: string, isWanted: boolean): Promise<void> {
  await (isWanted
    ? call('meter/install', { ...NOWHERE, meter: id })
    : call('meter/remove', { ...NOWHERE, id }));
  void refresh('meter/read');
  await refresh('meter/list');
}

function Meter({ meter }: { meter: MeterView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { id, name, version, description, built_in, installed, problem } = meter;
  const install = useInstall();
  const toggle = useAction(async () => {
    if (built_in) return change(id, !installed);
    if (!installed) return install(id, name);
    const question = { title: t('removeTitle', { name }), text: t('removeMeter'), action: common('remove') };
    if (await confirm({ ...question, danger: true })) await change(id, false);
  });
  const marks = (
    <>
      {version && <span className="dim">{version}</span>}
      {built_in ? <Badge>{t('builtIn')}</Badge> : installed && <Badge tone="good">{t('installed')}</Badge>}
    </>
  );
  return (
    <Line
      title={name}
      marks={marks}
      text={!built_in && description}
      below={problem && <p className={css.refusal}>{problem}</p>}
    >
      {built_in ? (
        <Switch label={t('showMeter', { name })} checked={installed} onChange={() => toggle.mutate()} />
      ) : (
        <Button
          small
          look={installed ? 'quiet' : 'plain'}
          disabled={!installed && !!problem}
          onClick={() => toggle.mutate()}
        >
          {installed ? common('remove') : t('install')}
        </Button>
      )}
    </Line>
  );
}
