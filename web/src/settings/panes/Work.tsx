// What holds for every run and chat: spent quotas, agents' processes and the sandbox.

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAgentName, useAgents } from '../../protocol/queries';
import { Button } from '../../ui/Button';
import { Menu, MenuItem } from '../../ui/Menu';
import { Card, Section } from '../../ui/Page';
import { useConfig } from '../config';
import { ChoiceSetting, Items, ListSetting, SwitchSetting, TextSetting, useSave } from '../fields';
import { useT } from '../messages';
import { Line, Refusal } from '../parts';

export function Work(): ReactNode {
  const t = useT();
  const means = [
    { value: 'auto', label: t('means.auto') },
    { value: 'bubblewrap', label: 'Bubblewrap' },
    { value: 'landlock', label: 'Landlock', detail: t('means.landlockText') },
    { value: 'off', label: t('means.off'), detail: t('means.offText') },
  ];
  return (
    <>
      <Section title={t('quota')}>
        <Card>
          <Failover />
          <SwitchSetting path={['park']} title={t('park')} text={t('parkText')} />
        </Card>
      </Section>
      <Section title={t('processes')}>
        <Card>
          <TextSetting path={['stall']} title={t('stall')} text={t('stallText')} placeholder="15m" />
          <TextSetting path={['warm', 'max']} title={t('warmMax')} text={t('warmMaxText')} placeholder="4" />
          <TextSetting
            path={['warm', 'idle']}
            title={t('warmIdle')}
            text={t('warmIdleText')}
            placeholder="10m"
          />
        </Card>
      </Section>
      <Section title={t('sandbox')}>
        <Card>
          <ChoiceSetting path={['sandbox', 'use']} title={t('means')} text={t('meansText')} options={means} />
          <SwitchSetting path={['sandbox', 'ask']} title={t('ask')} text={t('askText')} />
          <ListSetting
            path={['sandbox', 'write']}
            title={t('write')}
            text={t('writeText')}
            placeholder="~/data"
          />
          <ListSetting
            path={['sandbox', 'sockets']}
            title={t('sockets')}
            text={t('socketsText')}
            placeholder="/run/user/1000/bus"
          />
        </Card>
      </Section>
    </>
  );
}

function Failover(): ReactNode {
  const t = useT();
  const nameOf = useAgentName();
  const order = useConfig().list('failover');
  const saving = useSave(['failover']);
  const others = (useAgents().data ?? []).filter(
    (it) => it.installed && !order.some((id) => id.toLowerCase() === it.id.toLowerCase()),
  );
  const below = (
    <>
      <Items
        items={order.map((id) => ({ name: nameOf(id) }))}
        onRemove={(index) => saving.mutate(order.length > 1 ? order.toSpliced(index, 1) : undefined)}
        onRaise={(index) =>
          saving.mutate(order.toSpliced(index - 1, 2, ...order.slice(index - 1, index + 1).reverse()))
        }
      />
      <Refusal error={saving.error} />
    </>
  );
  const trigger = (
    <Button icon={Plus} disabled={others.length === 0}>
      {t('add')}
    </Button>
  );
  return (
    <Line title={t('failover')} text={t('failoverText')} below={below}>
      <Menu trigger={trigger}>
        {others.map(({ id, name }) => (
          <MenuItem key={id} onSelect={() => saving.mutate([...order, id])}>
            {name}
          </MenuItem>
        ))}
      </Menu>
    </Line>
  );
}
