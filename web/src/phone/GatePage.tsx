// Where a tap on a notification leads: to its host, and there to its gate.

import { CircleCheck, ServerOff } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Redirect } from 'wouter';
import { navigate } from '../app/address';
import { addressOf, ownerOf } from '../app/places';
import { GateCard } from '../gates/GateCard';
import { useCall } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { currentHost, switchHost, useHosts } from '../remote/hosts';
import { Button } from '../ui/Button';
import { Page, Sheet } from '../ui/Page';
import { Empty, Loaded, Loading } from '../ui/States';
import { useT } from './messages';

export function OpenOnHost({ host, path }: { host: string; path: string }): ReactNode {
  const t = useT();
  const isKnown = useHosts(({ hosts }) => hosts.some(({ key }) => key === host));
  useEffect(() => {
    if (isKnown && host !== currentHost) switchHost(host, path);
  }, [isKnown, host, path]);
  if (host === currentHost) return <Redirect to={path} replace />;
  if (isKnown) return <Loading />;
  return (
    <Page title="Flowsmith">
      <Empty icon={ServerOff} title={t('unpaired')}>
        {t('unpairedText')}
      </Empty>
    </Page>
  );
}

/** Once the gate has been answered, it goes on to its run or chat. */
export function GatePage({ id }: { id: string }): ReactNode {
  const [t, overview] = [useT(), useOverview()];
  const gate = overview.data?.gates.find((it) => it.id === id);
  // A phone that has just woken still has the overview from before it slept.
  const asked = useCall('gate/list', {}, { gcTime: 0 });
  const isOver = !asked.isFetching && !asked.data?.some((it) => it.id === id);
  const [owner, setOwner] = useState<string>();
  if (gate && !owner) setOwner(ownerOf(gate));
  if (!gate && owner) return <Redirect to={addressOf(owner)} replace />;
  const all = <Button onClick={() => navigate('/', { replace: true })}>{t('allGates')}</Button>;
  return (
    <Page title={t('gate', { id })}>
      <Sheet>
        <Loaded from={overview}>
          {() =>
            gate ? (
              <GateCard gate={gate} origin />
            ) : !isOver ? (
              <Loading />
            ) : (
              <Empty icon={CircleCheck} title={t('answered')} action={all} />
            )
          }
        </Loaded>
      </Sheet>
    </Page>
  );
}
