// The conversations of a stage's workers: one alone, or several side by side.

import { Maximize2 } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { usePhrase } from '../gates/phrases';
import type { StageView, WorkerView } from '../protocol/generated';
import { useAgentName } from '../protocol/queries';
import { usePhone } from '../state/preferences';
import { Conversation } from '../transcript/Conversation';
import { Dress } from '../transcript/RowView';
import { Button, IconButton } from '../ui/Button';
import { Empty } from '../ui/States';
import { Badge, StatusIcon } from '../ui/Status';
import { dressReview, dressStage } from './dress';
import { useLaneName } from './lookup';
import { useT } from './messages';
import css from './Stages.module.css';

interface Props {
  stage: StageView;
  aim: string | null;
  /** A lane that the person opens alone also gets their follow-ups. */
  onAim: (lane: string | null) => void;
}

export function Lanes(props: Props): ReactNode {
  const { stage } = props;
  return (
    <Dress value={stage.lenses.length > 0 ? dressReview : dressStage}>
      {stage.workers.length > 1 ? <Several {...props} /> : <Alone stage={stage} worker={stage.workers[0]} />}
    </Dress>
  );
}

function Alone({ stage, worker }: { stage: StageView; worker?: WorkerView }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  if (worker?.session) return <Talk session={worker.session} />;
  return (
    <div className={css.nothing}>
      <Empty title={t((worker ?? stage).status === 'skipped' ? 'wasSkipped' : 'notBegun')}>
        {phrase(stage.description ?? '')}
      </Empty>
    </div>
  );
}

/** The run changes far more often than what names a conversation. */
const Talk = memo(function Talk(props: { session: string; name?: string; among?: number }): ReactNode {
  const { session, name, among = 1 } = props;
  return <Conversation session={session} lane={name ? { name, among } : undefined} />;
});

function Several({ stage, aim, onAim }: Props): ReactNode {
  const [t, nameOf, isPhone] = [useT(), useLaneName(stage), usePhone()];
  const [opened, setOpened] = useState<string | null>(null);
  const { workers } = stage;
  const open = (lane: string | null) => {
    setOpened(lane);
    onAim(lane);
  };
  const first = workers.find(({ session }) => session) ?? workers[0];
  const alone = workers.find(({ lane }) => lane === opened) ?? (isPhone ? first : undefined);
  if (alone) {
    return (
      <>
        <div className={css.strip} role="group" aria-label={t('lanes')}>
          {!isPhone && (
            <Button small look="quiet" aria-pressed={false} onClick={() => open(null)}>
              {t('allLanes')}
            </Button>
          )}
          {workers.map((it) => (
            <Button
              key={it.lane}
              small
              look="quiet"
              aria-pressed={it === alone}
              onClick={() => open(it.lane)}
            >
              <StatusIcon status={it.status} />
              {nameOf(it.lane ?? '')}
            </Button>
          ))}
        </div>
        <Alone stage={stage} worker={alone} />
      </>
    );
  }
  const skipped = workers.filter(({ status, session }) => status === 'skipped' && !session);
  const shown = workers.filter((it) => !skipped.includes(it));
  return (
    <>
      <div className={css.lanes} role="group" aria-label={t('lanes')} data-count={shown.length}>
        {shown.map((it) => (
          <Lane
            key={it.lane}
            worker={it}
            name={nameOf(it.lane ?? '')}
            among={shown.length}
            isAimed={it.lane === aim}
            onOpen={() => open(it.lane)}
          />
        ))}
      </div>
      {skipped.length > 0 && (
        <p className={css.skipped}>
          {t('skippedLanes', { names: skipped.map(({ lane }) => lane).join(', ') })}
        </p>
      )}
    </>
  );
}

interface LaneProps {
  worker: WorkerView;
  name: string;
  among: number;
  isAimed: boolean;
  onOpen: () => void;
}

function Lane({ worker, name, among, isAimed, onOpen }: LaneProps): ReactNode {
  const [t, agentName] = [useT(), useAgentName()];
  const { agent, model, status, session, reused } = worker;
  return (
    <div className={css.lane} role="group" aria-label={name} data-aimed={isAimed || undefined}>
      <header>
        <StatusIcon status={status} />
        <h2 className="truncate">{name}</h2>
        {reused && <Badge title={t('reusedText')}>{t('reused')}</Badge>}
        <span className="dim truncate spacer">{[agentName(agent), model].filter(Boolean).join(' · ')}</span>
        <IconButton small icon={Maximize2} label={t('onlyLane', { name })} onClick={onOpen} />
      </header>
      {session ? <Talk session={session} name={name} among={among} /> : <Empty small title={t('notBegun')} />}
    </div>
  );
}
