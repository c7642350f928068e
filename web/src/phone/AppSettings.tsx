// The settings of the app on this phone: its notifications, its looks and its installation.

import type { ReactNode } from 'react';
import { Colours } from '../looks/Colours';
import { useAction } from '../protocol/queries';
import { type KnownHost, linkTo, useHosts } from '../remote/hosts';
import { Language } from '../settings/panes/General';
import { Line } from '../settings/parts';
import { Button } from '../ui/Button';
import { Switch } from '../ui/Field';
import { Card, Page, Section, Sheet } from '../ui/Page';
import { Failure } from '../ui/States';
import { Badge } from '../ui/Status';
import { toast } from '../ui/toast';
import { isApple, isInstalled, useInstallation } from './install';
import { useT } from './messages';
import { Missing } from './Missing';
import { obstacle, turnOff, turnOn, usePush, useRefusals } from './push';

export function AppSettings(): ReactNode {
  const t = useT();
  const { prompt, update, problem } = useInstallation();
  const how = !isSecureContext ? 'needsHttps' : isApple ? 'install.apple' : 'install.menu';
  return (
    <Page title={t('app')}>
      <Sheet>
        <Missing />
        <Notifications />
        <Language />
        <Colours />
        <Section title={t('installation')}>
          <Card>
            <Line title={t('homeScreen')} text={!isInstalled && !prompt && t(how)}>
              {isInstalled && <Badge tone="good">{t('installed')}</Badge>}
              {prompt && (
                <Button look="primary" onClick={() => void prompt()}>
                  {t('install')}
                </Button>
              )}
            </Line>
            {update && (
              <Line title={t('updateReady')}>
                <Button look="primary" onClick={update}>
                  {t('update')}
                </Button>
              </Line>
            )}
            {problem && <Line title={t('noWorker')} text={problem} />}
            <Line title={t('servedBy', { host: location.host })} text={t('servedByText')} />
          </Card>
        </Section>
      </Sheet>
    </Page>
  );
}

function Notifications(): ReactNode {
  const [t, wishes, hosts] = [useT(), usePush(), useHosts((it) => it.hosts)];
  const registration = useInstallation((it) => it.registration);
  const turning = useAction((isOn: boolean) => (isOn && registration ? turnOn(registration) : turnOff()), {
    inline: true,
  });
  const why = obstacle();
  return (
    <Section title={t('notifications')}>
      <Card>
        <Line title={t('push')} text={t(why === 'insecure' ? 'needsHttps' : `push.${why ?? 'about'}`)}>
          <Switch
            label={t('push')}
            checked={!!wishes.keys}
            disabled={!!why || !registration || turning.isPending}
            onChange={turning.mutate}
          />
        </Line>
        {wishes.keys && (
          <>
            {(['gates', 'completions'] as const).map((what) => (
              <Line key={what} title={t(`push.${what}`)}>
                <Switch
                  label={t(`push.${what}`)}
                  checked={wishes[what]}
                  onChange={(isOn) => usePush.setState({ [what]: isOn })}
                />
              </Line>
            ))}
            {hosts.map((host) => (
              <Trial key={host.key} host={host} />
            ))}
          </>
        )}
      </Card>
      {turning.error && !why && <Failure error={turning.error} />}
    </Section>
  );
}

function Trial({ host }: { host: KnownHost }): ReactNode {
  const [t, refusal] = [useT(), useRefusals((all) => all[host.key])];
  const trial = useAction(async () => {
    await linkTo(host.key).call('push/test', {});
    toast.success(t('sent'));
  });
  const isOpen = host.status === 'open';
  return (
    <Line title={host.name} text={isOpen ? refusal : t('toldLater')}>
      <Button disabled={!isOpen} busy={trial.isPending} onClick={() => trial.mutate()}>
        {t('test')}
      </Button>
    </Line>
  );
}
