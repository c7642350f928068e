// Every project's schedules: what each runs and when, how it stands, and what a person can do about it.

import {
  CalendarClock,
  CircleCheck,
  CircleMinus,
  CircleX,
  History,
  Play,
  ShieldQuestionMark,
  Trash2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from '../app/address';
import { visible } from '../code/text';
import { may } from '../hosts/here';
import { useCommon } from '../i18n/common';
import { baseName, useFormat } from '../i18n/format';
import { useAddress } from '../memory/address';
import { call, newCommand } from '../protocol/client';
import type { ScheduleAction, ScheduleBoard, ScheduleView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { Line, Rows } from '../settings/parts';
import { usePreferences } from '../state/preferences';
import { Button } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Switch } from '../ui/Field';
import { Menu, MenuItem } from '../ui/Menu';
import { Sheet } from '../ui/Page';
import { Empty } from '../ui/States';
import { Ago, Badge } from '../ui/Status';
import { showError } from '../ui/toast';
import css from './Automations.module.css';
import { Ending } from './Executions';
import { useT } from './messages';
import { Due, NoService, Trouble } from './parts';
import { inWords } from './timing';
import { askToTrust } from './trust';

const STATES = {
  disabled: [CircleMinus, 'neutral'],
  held: [ShieldQuestionMark, 'warn'],
  broken: [CircleX, 'bad'],
  finished: [CircleCheck, 'neutral'],
} as const;

export function Schedules({ board: { schedules, service } }: { board: ScheduleBoard }): ReactNode {
  const t = useT();
  if (schedules.length === 0) {
    return (
      <Empty icon={CalendarClock} title={t('noSchedules')}>
        {t('noSchedulesText')}
      </Empty>
    );
  }
  return (
    <Sheet>
      {schedules.some(({ state }) => state !== 'disabled' && state !== 'finished') && (
        <NoService service={service} />
      )}
      <Rows items={schedules} empty={null}>
        {(schedule) => <Schedule key={schedule.id} schedule={schedule} />}
      </Rows>
    </Sheet>
  );
}

function Schedule({ schedule }: { schedule: ScheduleView }): ReactNode {
  const [t, common, { get }] = [useT(), useCommon(), useAddress()];
  const { id, state, problem, hint, from_file } = schedule;
  const name = visible(schedule.name);
  const control = useAction((action: ScheduleAction) =>
    call('schedule/control', { command: newCommand(), schedule: id, action }),
  );
  const remove = async () => {
    const question = { title: t('deleteTitle', { name }), text: t('deleteText'), action: t('delete') };
    if (await confirm({ ...question, danger: true })) control.mutate('delete');
  };
  const history = (open = '') =>
    `/automations/executions?${new URLSearchParams({ in: get('in'), project: get('project'), schedule: id, open })}`;
  const canDelete = !from_file || state === 'broken';
  const marks = (
    <>
      <span className="dim mono">{id}</span>
      {state !== 'active' && (
        <Badge icon={STATES[state][0]} tone={STATES[state][1]}>
          {t(`state.${state}`)}
        </Badge>
      )}
    </>
  );
  const below = (
    <>
      <Facts schedule={schedule} toLast={history(String(schedule.last?.number))} />
      {problem && (
        <Trouble
          tone={state === 'broken' ? 'bad' : 'warn'}
          cause={problem}
          hint={state === 'held' ? t('heldHint') : hint}
        />
      )}
    </>
  );
  return (
    <Line title={name} marks={marks} below={below}>
      {state === 'held' ? (
        <Button
          small
          needs="full"
          icon={ShieldQuestionMark}
          onClick={() => void askToTrust(schedule).catch(showError)}
          data-stop
        >
          {t('review')}
        </Button>
      ) : (
        <Button
          small
          needs="full"
          icon={Play}
          // It keeps the focus while its run works.
          busy={schedule.running !== null || (control.isPending && control.variables === 'run')}
          disabled={state === 'broken'}
          onClick={() => control.mutate('run')}
          data-stop
        >
          {t('runNow')}
        </Button>
      )}
      {state !== 'finished' && (
        <Switch
          label={t('enabled', { name })}
          checked={state !== 'disabled'}
          disabled={!may('full')}
          onChange={(isOn) => control.mutate(isOn ? 'enable' : 'disable')}
        />
      )}
      <Menu small label={common('more')}>
        <MenuItem icon={History} onSelect={() => navigate(history())}>
          {t('itsExecutions')}
        </MenuItem>
        <MenuItem
          icon={Trash2}
          danger={canDelete}
          disabled={!canDelete || !may('full')}
          onSelect={() => void remove()}
        >
          {canDelete ? `${t('delete')}…` : t('deleteInFile')}
        </MenuItem>
      </Menu>
    </Line>
  );
}

function Facts({ schedule, toLast }: { schedule: ScheduleView; toLast: string }): ReactNode {
  const [t, common, format] = [useT(), useCommon(), useFormat()];
  const language = usePreferences((all) => all.language);
  const present = useOverview().data?.runs.find(({ id }) => id === schedule.running);
  const { folder, path, task, args, agent, model, timing, next_at, last, budget, catch_up_ms } = schedule;
  const given = Object.entries(args).map(([name, value]) => `${name}=${value}`);
  const what = [task.split('\n', 1)[0], ...given, agent, model].filter(Boolean).join(' · ');
  const limits = [
    budget.turns !== null && t('turns', { count: budget.turns }),
    budget.minutes !== null && t('minutes', { count: budget.minutes }),
    budget.usd !== null && format.usd(budget.usd),
  ].filter(Boolean);
  const words = inWords(timing, language);
  const facts: [string, ReactNode][] = [
    [
      t('when'),
      <>
        {[words, timing.time_zone].filter(Boolean).join(' · ')}{' '}
        {timing.kind === 'cron' && words !== timing.text && <code className={css.cron}>{timing.text}</code>}
      </>,
    ],
    [t('next'), next_at === null ? '—' : <Due at={next_at} zone={timing.time_zone} />],
    [
      t('last'),
      last ? (
        <Link href={toLast} className={css.last}>
          <Ending execution={last} /> <Ago at={last.at} />
        </Link>
      ) : (
        t('never')
      ),
    ],
    [
      t('where'),
      <span title={path ?? folder}>
        {visible(baseName(folder))}
        {schedule.from_file && path && ` · ${t('fromFile', { file: visible(baseName(path)) })}`}
      </span>,
    ],
    [
      t('budget'),
      [
        limits.length > 0 && t('eachRun', { limits: limits.join(t('comma')) }),
        budget.daily_turns !== null && t('eachDay', { count: budget.daily_turns }),
      ]
        .filter(Boolean)
        .join(' · '),
    ],
    [t('catchUp'), t('lateBy', { count: Math.round(catch_up_ms / 600) / 100 })],
    [t('with'), what && <span className={css.clamp}>{visible(what.slice(0, 500))}</span>],
    [
      t('now'),
      // The last execution may be a time that was skipped because of it.
      present && present.id !== last?.run && (
        <Link href={`/r/${present.id}`} className={css.link}>
          {present.id} · {common(`status.${present.status}`)}
        </Link>
      ),
    ],
  ];
  return (
    <dl className={css.facts}>
      {facts.map(
        ([name, fact]) =>
          fact && (
            <div key={name}>
              <dt className="dim">{name}</dt>
              <dd>{fact}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
