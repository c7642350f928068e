// What this browser remembers, and what the daemon is.

import { type ReactNode, useEffect, useState } from 'react';
import { isDesktop } from '../../desktop/shell';
import { isAway } from '../../hosts/here';
import { call, useConnection } from '../../protocol/client';
import { CallError } from '../../protocol/link';
import { useAction, useCall } from '../../protocol/queries';
import { prefer, usePreferences } from '../../state/preferences';
import { Button, CopyButton } from '../../ui/Button';
import { confirm } from '../../ui/Dialog';
import { Segments, Switch } from '../../ui/Field';
import { Card, Section } from '../../ui/Page';
import { Loaded } from '../../ui/States';
import { Badge } from '../../ui/Status';
import { useT } from '../messages';
import { Line } from '../parts';

/** Each in its own words, for someone who cannot read the present one. */
const LANGUAGES = [
  { value: 'en', label: 'English' },
  { value: 'zh', label: '简体中文' },
] as const;

export function General(): ReactNode {
  const t = useT();
  const { notify } = usePreferences();
  const daemon = useCall('daemon/status', {});
  const signOut = useAction(async () => {
    const question = {
      title: t('signOutTitle'),
      text: t('signOutText'),
      action: t('signOutAll'),
      danger: true,
    };
    if (!(await confirm(question))) return;
    await call('browser/sign-out', {});
    location.reload();
  });
  return (
    <>
      <Language />
      <Section title={t('notifications')}>
        <Card>
          {!isDesktop && <Permission />}
          {(['any', 'approval', 'input', 'done'] as const).map((key) => (
            <Line key={key} title={t(`notify.${key}`)} text={key === 'any' && t('notify.anyText')}>
              <Switch
                label={t(`notify.${key}`)}
                checked={notify[key]}
                disabled={key !== 'any' && !notify.any}
                onChange={(isOn) => prefer({ notify: { ...notify, [key]: isOn } })}
              />
            </Line>
          ))}
        </Card>
      </Section>
      <Section title="Flowsmith">
        <Card>
          <Loaded from={daemon} rows={2}>
            {({ version, home }) => (
              <>
                <Line title={t('version')}>
                  <span className="dim figures">{version}</span>
                </Line>
                <Line title={t('home')} text={<code>{home}</code>}>
                  <CopyButton text={home} />
                </Line>
              </>
            )}
          </Loaded>
          {!isAway && (
            <Line title={t('browsers')} text={t('browsersText')}>
              <Button look="danger" onClick={() => signOut.mutate()}>
                {t('signOutAll')}
              </Button>
            </Line>
          )}
          {!isAway && <Stopping />}
        </Card>
      </Section>
    </>
  );
}

/** It is not offered for another host, which could not be started again from here. */
function Stopping(): ReactNode {
  const t = useT();
  const isOpen = useConnection(({ status }) => status === 'open');
  const stop = useAction(async () => {
    const { running } = await call('daemon/status', {});
    const runs = running.length > 0 ? `\n${t('stopRuns', { runs: running.join(', ') })}` : '';
    const question = { title: t('stopTitle'), text: t('stopText') + runs, action: t('stopDaemon') };
    // A request made while the daemon is down would wait, and stop the next one.
    if (!(await confirm({ ...question, danger: true })) || useConnection.getState().status !== 'open') return;
    await call('daemon/stop', {}).catch((error: unknown) => {
      if (!(error instanceof CallError && error.reason === 'disconnected')) throw error;
    });
  });
  return (
    <Line title={t('daemon')} text={t('daemonText')}>
      <Button look="danger" disabled={!isOpen} onClick={() => stop.mutate()}>
        {t('stopDaemon')}
      </Button>
    </Line>
  );
}

export function Language(): ReactNode {
  const t = useT();
  const { language } = usePreferences();
  return (
    <Card>
      <Line title={t('language')}>
        <Segments
          label={t('language')}
          value={language}
          options={[...LANGUAGES]}
          onChange={(language) => prefer({ language })}
        />
      </Line>
    </Card>
  );
}

function permission(): NotificationPermission | 'absent' {
  return 'Notification' in window ? Notification.permission : 'absent';
}

function Permission(): ReactNode {
  const t = useT();
  const [state, setState] = useState(permission);
  const ask = useAction(async () => setState(await Notification.requestPermission()));
  // It is changed in the browser's own settings, and the person then comes back.
  useEffect(() => {
    const look = () => setState(permission());
    addEventListener('focus', look);
    return () => removeEventListener('focus', look);
  }, []);
  return (
    <Line title={t('permission')} text={t(`permission.${state}`)}>
      {state === 'default' && (
        <Button look="primary" onClick={() => ask.mutate()}>
          {t('allow')}
        </Button>
      )}
      {state === 'granted' && <Badge tone="good">{t('allowed')}</Badge>}
      {state === 'denied' && <Badge tone="warn">{t('blocked')}</Badge>}
    </Line>
  );
}
