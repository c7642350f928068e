// The Automations page: schedules and their executions, spells, and the daemon's background workers.

import { CalendarPlus, WandSparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { navigate } from '../app/address';
import { useCommands } from '../app/commands';
import { useCommon } from '../i18n/common';
import { addressIn, type Place } from '../memory/address';
import { useProjectChoice } from '../memory/choice';
import { startingFolder } from '../protocol/client';
import type { ScheduleBoard } from '../protocol/generated';
import { Button } from '../ui/Button';
import { show } from '../ui/Dialog';
import { Page } from '../ui/Page';
import { Loaded } from '../ui/States';
import { useBoard, useFreshFiles } from './board';
import { Executions } from './Executions';
import { useT } from './messages';
import { NewSchedule } from './NewSchedule';
import './phrases';
import { Schedules } from './Schedules';
import { Spells } from './Spells';
import { Workers } from './Workers';

const TABS = [
  ['', 'schedules'],
  ['executions', 'executions'],
  ['spells', 'spells'],
  ['workers', 'workers'],
] as const;

export function Automations({ tab = '' }: { tab?: string }): ReactNode {
  const [t, common, board] = [useT(), useCommon(), useBoard()];
  const addressOf = (place: Place | undefined, tab: string) =>
    addressIn(place ?? { of: '', project: '' }, tab, {}, '/automations');
  // Someone who stays in their terminal may have no workspace.
  const further = [startingFolder() ?? [], ...(board.data?.schedules ?? []).map((it) => it.folder)].flat();
  const { chosen, choices, picker, lack } = useProjectChoice((next) => addressOf(next, tab), further);
  // A schedule outlives a workspace, so it runs in the person's own checkout.
  const folder = chosen?.repo;
  const folders = [...new Set(choices.map(({ repo }) => repo))];
  useFreshFiles(folders);
  const create = async (workflow = '') => {
    if (!folder) return;
    const isMade = await show<true>((close) => (
      <NewSchedule folders={folders} given={{ folder, workflow }} close={close} />
    ));
    if (isMade && tab) navigate(addressOf(chosen, ''));
  };
  const tabs = TABS.map(([id, name]) => ({ label: t(name), href: addressOf(chosen, id) }));
  useCommands([
    !!folder && {
      label: t('newSchedule'),
      icon: CalendarPlus,
      keys: 'n',
      needs: 'full',
      run: () => create(),
    },
    ...tabs.map(({ label, href }, index) => ({
      label: t('showTab', { tab: label }),
      keys: `g ${index + 1}`,
      run: () => navigate(href),
    })),
  ]);
  if (!TABS.some(([id]) => id === tab)) return <Redirect to="/automations" replace />;

  const button = folder && (
    <Button needs="full" look="primary" icon={CalendarPlus} onClick={() => void create()}>
      {t('newSchedule')}
    </Button>
  );
  const content = (board: ScheduleBoard) => {
    if (tab === 'executions') return <Executions board={board} />;
    if (tab === 'workers') return <Workers board={board} />;
    if (!folder && (tab === 'spells' || board.schedules.length === 0))
      return lack(WandSparkles, t('noProjectText'));
    if (folder && tab === 'spells')
      return <Spells key={folder} folder={folder} onSchedule={(name) => void create(name)} />;
    return <Schedules board={board} />;
  };
  return (
    <Page title={common('automations')} tabs={tabs} actions={tab === 'spells' ? picker : !tab && button}>
      <Loaded from={board}>{content}</Loaded>
    </Page>
  );
}
