// What became of each due time: the run with its steps and their output, or why none started.

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { AlarmClockOff, CalendarClock, CircleMinus, CircleX, History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { visible } from '../code/text';
import { GateCard } from '../gates/GateCard';
import { useCommon } from '../i18n/common';
import { useFormat } from '../i18n/format';
import { amend, useAddress } from '../memory/address';
import { call } from '../protocol/client';
import type { Execution, ScheduleBoard } from '../protocol/generated';
import { useRun } from '../protocol/watches';
import { StepLine } from '../record/Outline';
import { Outcome, Warnings } from '../runs/Summary';
import { Toolbar } from '../settings/parts';
import { Button } from '../ui/Button';
import { Fold } from '../ui/Fold';
import { Picker } from '../ui/Menu';
import { Card, Sheet } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Ago, Badge, StatusIcon } from '../ui/Status';
import css from './Automations.module.css';
import { useT } from './messages';
import { Trouble } from './parts';

/** As many as the board has. */
const PAGE = 50;
const UNSTARTED = {
  skipped: [CircleMinus, 'neutral'],
  missed: [AlarmClockOff, 'warn'],
  refused: [CircleX, 'bad'],
} as const;

export function Executions({ board }: { board: ScheduleBoard }): ReactNode {
  const [t, common, { get }] = [useT(), useCommon(), useAddress()];
  const [schedule, [limit, setLimit]] = [get('schedule'), useState(PAGE)];
  const isOnBoard = !schedule && limit === PAGE;
  const asked = useQuery({
    // A run can end after its execution has left the board, and then only its schedule changes.
    queryKey: ['schedule/executions', schedule, limit, board.executions, board.schedules],
    queryFn: ({ signal }) => call('schedule/executions', { schedule: schedule || undefined, limit }, signal),
    enabled: !isOnBoard,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const listed = isOnBoard ? board.executions : (asked.data ?? (schedule ? undefined : board.executions));
  if (!schedule && board.executions.length === 0) {
    return (
      <Empty icon={History} title={t('noExecutions')}>
        {t('noExecutionsText')}
      </Empty>
    );
  }
  const options = board.schedules.map(({ id, name }) => ({ value: id, label: `${visible(name)} · ${id}` }));
  return (
    <Sheet>
      <Toolbar>
        <Picker
          label={t('schedule')}
          icon={CalendarClock}
          value={schedule}
          options={[{ value: '', label: t('allSchedules') }, ...options]}
          onChange={(schedule) => amend({ schedule, open: '' })}
        />
      </Toolbar>
      <Loaded from={{ data: listed, error: isOnBoard ? null : asked.error, refetch: asked.refetch }}>
        {(executions) => (
          <Card>
            {executions.length === 0 && <Empty small title={t('noExecutions')} />}
            {executions.map((it) => (
              <Entry key={it.number} execution={it} open={get('open') === String(it.number)} />
            ))}
            {executions.length >= limit && (
              <div className={css.more}>
                <Button small look="quiet" onClick={() => setLimit(limit + PAGE)}>
                  {common('showMore')}
                </Button>
              </div>
            )}
          </Card>
        )}
      </Loaded>
    </Sheet>
  );
}

/** How it ended, or how its run stands. */
export function Ending({ execution: { outcome, status, times } }: { execution: Execution }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  if (outcome !== 'started') {
    return (
      <Badge icon={UNSTARTED[outcome][0]} tone={UNSTARTED[outcome][1]}>
        {t(`outcome.${outcome}`)}
        {times > 1 && ` ${t('times', { count: times })}`}
      </Badge>
    );
  }
  return (
    <span className={css.ending}>
      <span aria-hidden>
        <StatusIcon status={status ?? 'queued'} />
      </span>
      {common(`status.${status ?? 'queued'}`)}
    </span>
  );
}

function Entry({ execution, open }: { execution: Execution; open: boolean }): ReactNode {
  const [t, format] = [useT(), useFormat()];
  const { name, due_at, at, ended_at, outcome, cause, reason, hint, run } = execution;
  const facts = [
    due_at === null ? t('byHand') : t('dueAt', { at: format.moment(due_at) }),
    cause && t(`cause.${cause}`),
    run && ended_at !== null && format.duration(ended_at - at),
  ];
  const title = (
    <>
      {visible(name)} <small className={css.aside}>{facts.filter(Boolean).join(' · ')}</small>
    </>
  );
  const marks = (
    <>
      <Ending execution={execution} />
      <span className={css.when}>
        <Ago at={at} />
      </span>
    </>
  );
  return (
    <Fold row stop open={open} title={title} marks={marks}>
      {reason && <Trouble tone={outcome === 'refused' ? 'bad' : 'neutral'} cause={reason} hint={hint} />}
      {run && <Run id={run} />}
    </Fold>
  );
}

function Run({ id }: { id: string }): ReactNode {
  const t = useT();
  return (
    <Loaded from={useRun(id)}>
      {(run) => {
        const steps = run.steps.filter(({ kind }) => kind !== 'group' && kind !== 'call');
        const skipped = steps.filter(({ status }) => status === 'skipped').length;
        return (
          <>
            <Outcome run={run} />
            <Warnings run={run} />
            {run.gates.map((gate) => (
              <GateCard key={gate.id} gate={gate} origin={gate.run !== run.id} />
            ))}
            <div className={css.steps} role="group" aria-label={t('steps')}>
              {steps.map((step, at) => step.status !== 'skipped' && <StepLine key={at} step={step} />)}
            </div>
            <p className={css.foot}>
              <Link href={`/r/${id}`} className={css.link}>
                {t('openRun', { id })}
              </Link>
              {skipped > 0 && <span className="dim"> · {t('skippedSteps', { count: skipped })}</span>}
            </p>
          </>
        );
      }}
    </Loaded>
  );
}
