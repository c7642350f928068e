// The end of a turn: its delegates, why it failed, and who answered at what cost.

import { CircleStop, RotateCw } from 'lucide-react';
import { createContext, lazy, type ReactNode, Suspense, use } from 'react';
import { ConfinementBadge } from '../gates/labels';
import { showLog } from '../gates/LogDialog';
import { useCommon } from '../i18n/common';
import { useFormat, useSeconds } from '../i18n/format';
import { call } from '../protocol/client';
import type { LaneView, SessionView, TurnView } from '../protocol/generated';
import { useAction, useAgentName } from '../protocol/queries';
import { Button, CopyButton } from '../ui/Button';
import { Card, Row } from '../ui/Page';
import { StatusIcon } from '../ui/Status';
import { useT } from './messages';
import css from './Turn.module.css';

const FaultNote = lazy(async () => ({ default: (await import('./FaultNote')).FaultNote }));

/** Sends a turn's message again, to another agent if one is given. */
export type Retry = (turn: TurnView, agent?: string) => void;

export const Latest = createContext<{ view?: SessionView; onRetry?: Retry }>({});

/** A view leaves out the middle of a longer message, which therefore cannot be sent again from it. */
const WHOLE_BYTES = 32_000;

export function Ending({ turn, reply }: { turn: TurnView; reply: string }): ReactNode {
  const [t, common, format, nameOf] = [useT(), useCommon(), useFormat(), useAgentName()];
  const { view, onRetry } = use(Latest);
  const { status, started_at: start, ended_at: end, fault } = turn;
  const isLatest = view?.turn.log === turn.log;
  const isUnfinished = status === 'failed' || status === 'interrupted';
  const mayRetry = isLatest && isUnfinished && onRetry && new Blob([turn.message]).size < WHOLE_BYTES;
  const retry = mayRetry ? (agent?: string) => onRetry(turn, agent) : undefined;
  const facts = [
    nameOf(turn.agent),
    turn.model,
    turn.effort,
    common(`tier.${turn.tier}`),
    turn.orchestrates && t('orchestrating'),
    start && end && format.duration(end - start),
    format.usage(turn.usage),
  ];
  return (
    <div className={css.ending}>
      {isLatest && view.lanes.length > 0 && (
        <Card role="group" aria-label={t('delegates')}>
          {view.lanes.map((lane) => (
            <Lane key={lane.session} lane={lane} />
          ))}
        </Card>
      )}
      {fault && (
        <Suspense>
          <FaultNote fault={fault} agent={turn.agent} onRetry={retry} />
        </Suspense>
      )}
      <div className={css.facts}>
        {status !== 'done' && !fault && (
          <span className={css.state}>
            <span aria-hidden>
              <StatusIcon status={status} />
            </span>
            {status === 'running' ? t('working') : common(`status.${status}`)}
            {status === 'running' && start && <Elapsed since={start} />}
          </span>
        )}
        {reply && <CopyButton text={reply} label={t('copyReply')} />}
        <span title={start ? format.moment(start) : undefined}>{facts.filter(Boolean).join(' · ')}</span>
        <ConfinementBadge confinement={turn.confinement} />
        {!fault && retry && (
          <Button small look="quiet" icon={RotateCw} onClick={() => retry()}>
            {common('retry')}
          </Button>
        )}
      </div>
    </div>
  );
}

function Elapsed({ since }: { since: number }): ReactNode {
  const seconds = Math.floor((useSeconds() - since) / 1000);
  return <span className="dim figures">{useFormat().duration(seconds * 1000)}</span>;
}

function Lane({ lane }: { lane: LaneView }): ReactNode {
  const [t, common, nameOf] = [useT(), useCommon(), useAgentName()];
  const stop = useAction(() => call('session/interrupt', { session: lane.session }));
  return (
    <Row>
      <StatusIcon status={lane.status} />
      <span className="truncate spacer">{lane.task}</span>
      {['queued', 'running', 'waiting'].includes(lane.status) && (
        <Button
          small
          look="quiet"
          icon={CircleStop}
          needs="full"
          aria-label={t('stopDelegate')}
          busy={stop.isPending}
          onClick={() => stop.mutate()}
        >
          {t('stop')}
        </Button>
      )}
      <span className="dim figures wide-only">
        {nameOf(lane.agent)} · {common(`tier.${lane.tier}`)}
      </span>
      <Button small look="quiet" onClick={() => showLog(lane.log, lane.task)}>
        {t('log')}
      </Button>
    </Row>
  );
}
