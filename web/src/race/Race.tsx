// A race: its entrants side by side, their diffs to compare, and the choice of a winner.

import { ChevronDown, ChevronRight, Trophy } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useAnswer } from '../gates/answer';
import { VerificationBadge } from '../gates/labels';
import { useCommon } from '../i18n/common';
import { useFormat } from '../i18n/format';
import type { EntrantView, GateView, RunView } from '../protocol/generated';
import { useAgentName } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Loading } from '../ui/States';
import { Badge, LineCounts, StatusIcon } from '../ui/Status';
import { useT } from './messages';
import css from './Race.module.css';

const Comparison = lazy(() => import('./Comparison').then((it) => ({ default: it.Comparison })));

const isAtWork = ({ status }: EntrantView) => ['pending', 'running', 'waiting'].includes(status);

export function Race({ run }: { run: RunView }): ReactNode {
  const t = useT();
  const [wish, setWish] = useState<boolean>();
  const { entrants } = run;
  const gate = run.gates.find(({ kind }) => kind === 'race');
  const isComparing = wish ?? !!gate;
  if (entrants.length === 0) return null;
  const done = entrants.filter((it) => !isAtWork(it)).length;
  return (
    <section className={css.race} aria-label={t('race')}>
      <ul className={css.entrants} aria-label={t('entrants')}>
        {entrants.map((entrant) => (
          <Entrant key={entrant.name} entrant={entrant} gate={gate} />
        ))}
      </ul>
      <div className={css.tools}>
        {run.work === 'open' && (
          <Button
            small
            look="quiet"
            icon={isComparing ? ChevronDown : ChevronRight}
            aria-expanded={isComparing}
            onClick={() => setWish(!isComparing)}
          >
            {t('compare')}
          </Button>
        )}
        <span role="status" className="dim">
          {entrants.some(({ rank }) => rank) ? t('ranking') : t('running', { done, count: entrants.length })}
        </span>
      </div>
      {isComparing && run.work === 'open' && (
        <Suspense fallback={<Loading />}>
          <Comparison run={run} />
        </Suspense>
      )}
    </section>
  );
}

function Entrant({ entrant, gate }: { entrant: EntrantView; gate?: GateView }): ReactNode {
  const [t, common, format, agentName] = [useT(), useCommon(), useFormat(), useAgentName()];
  const { name, agent, model, rank, status, verification, size, usage, duration_ms, won } = entrant;
  const isOver = !isAtWork(entrant);
  const diff = size.files > 0 && (
    <>
      {common('files', { count: size.files })} <LineCounts added={size.added} removed={size.removed} />
    </>
  );
  const facts = [
    [
      t('checks'),
      (verification !== 'unverified' || (isOver && diff)) && (
        <VerificationBadge verification={verification} />
      ),
    ],
    [t('diff'), diff || (isOver && t('nothing'))],
    [t('cost'), format.usage(usage)],
    [t('time'), duration_ms > 0 && format.duration(duration_ms)],
  ] as const;
  return (
    <li className={css.entrant} aria-label={name} data-won={won || undefined}>
      <header>
        {rank !== null && (
          <span
            role="img"
            aria-label={t('rank', { rank })}
            className={css.rank}
            data-first={rank === 1 || undefined}
          >
            {rank}
          </span>
        )}
        <div>
          <h3 className="truncate" title={name}>
            {name}
          </h3>
          <small className="dim truncate">{[agentName(agent), model].filter(Boolean).join(' · ')}</small>
        </div>
        {won ? (
          <Badge tone="accent" icon={Trophy}>
            {t('winner')}
          </Badge>
        ) : (
          (rank === null || status !== 'done') && <StatusIcon status={status} />
        )}
      </header>
      <dl>
        {facts.map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd className="figures">{value || '–'}</dd>
          </div>
        ))}
      </dl>
      {gate?.choices.some(({ id }) => id === name) && <Pick gate={gate} name={name} />}
    </li>
  );
}

function Pick({ gate, name }: { gate: GateView; name: string }): ReactNode {
  const t = useT();
  const answer = useAnswer(gate);
  return (
    <Button
      look={gate.choices[0]?.id === name ? 'primary' : 'plain'}
      aria-label={t('pickName', { name })}
      busy={answer.isPending}
      onClick={() => answer.mutate({ type: 'text', text: name })}
    >
      {t('pick')}
    </Button>
  );
}
