// The devices that may reach this machine.

import { Ban, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { isAway } from '../../../hosts/here';
import { useT as useHostWords } from '../../../hosts/messages';
import { useCommon } from '../../../i18n/common';
import { useFormat, useMinutes } from '../../../i18n/format';
import { call } from '../../../protocol/client';
import type { DeviceView, Rights } from '../../../protocol/generated';
import { useAction } from '../../../protocol/queries';
import { askText, confirm } from '../../../ui/Dialog';
import { Menu, MenuItem } from '../../../ui/Menu';
import { Section } from '../../../ui/Page';
import { Empty } from '../../../ui/States';
import { Badge } from '../../../ui/Status';
import { Line, Rows } from '../../parts';
import { useT } from './messages';
import { RightsPicker } from './parts';

export function Devices({ devices }: { devices: DeviceView[] }): ReactNode {
  const t = useT();
  return (
    <Section title={t('devices')} count={devices.length}>
      <Rows items={devices} empty={<Empty small title={t('noDevices')} />}>
        {(device) => <Device key={device.id} device={device} />}
      </Rows>
    </Section>
  );
}

function Device({ device }: { device: DeviceView }): ReactNode {
  const [t, hostWords, common, format, now] = [
    useT(),
    useHostWords(),
    useCommon(),
    useFormat(),
    useMinutes(),
  ];
  const { id, name, rights, route, paired_at, seen_at } = device;
  const rename = useAction(async () => {
    const next = await askText({
      title: t('renameDevice'),
      label: t('name'),
      value: name,
      action: common('rename'),
    });
    if (next) await call('device/edit', { device: id, name: next });
  });
  const entitle = useAction(async (next: Rights) => {
    const question = {
      title: t('lowerTitle', { name }),
      text: t('lowerText'),
      action: t('change'),
      danger: true,
    };
    // From afar, it may be the very device that asks.
    if (isAway && route && rights === 'full' && next !== 'full' && !(await confirm(question))) return;
    await call('device/edit', { device: id, rights: next });
  });
  const revoke = useAction(async () => {
    const question = {
      title: t('revokeTitle', { name }),
      text: t('revokeText'),
      action: t('revoke'),
      danger: true,
    };
    if (await confirm(question)) await call('device/revoke', { device: id });
  });
  const marks = (
    <>
      <span className="dim mono">{id}</span>
      {route && <Badge tone="good">{`${t('connected')} · ${hostWords(`route.${route}`)}`}</Badge>}
    </>
  );
  const facts = [
    !route && t('seen', { when: format.ago(seen_at, now) }),
    t('pairedAt', { when: format.moment(paired_at) }),
  ];
  return (
    <Line title={name} marks={marks} text={facts.filter(Boolean).join(' · ')}>
      <RightsPicker small label={t('rightsOf', { name })} value={rights} onChange={entitle.mutate} />
      <Menu small label={t('actionsOf', { name })}>
        <MenuItem icon={Pencil} onSelect={() => rename.mutate()}>
          {common('rename')}
        </MenuItem>
        <MenuItem icon={Ban} danger onSelect={() => revoke.mutate()}>
          {t('revoke')}
        </MenuItem>
      </Menu>
    </Line>
  );
}
