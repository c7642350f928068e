// A race: its entrants side by side, their diffs to compare, and the choice of a winner.

import { ScrollText, Trophy } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { useChanges } from '../changes/useChanges';
import { useAnswer } from '../gates/answer';
import { frame } from '../gates/frame';
import { VerificationBadge } from '../gates/labels';
import { showLog } from '../gates/LogDialog';
import { useCommon } from '../i18n/common';
import { useFormat } from '../i18n/format';
import type { ChangeSize, EntrantView, GateView, RunView, StepView } from '../protocol/generated';
import { useAction, useAgentName } from '../protocol/queries';
import { canRewindTo, control } from '../runs/control';
import { Button } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Loading } from '../ui/States';
import { Badge, LineCounts, StatusIcon } from '../ui/Status';
import { useT } from './messages';
import css from './Race.module.css';

const Comparison = lazy(() => import('./Comparison').then((it) => ({ default: it.Comparison })));

const ABORT = 'abort';
const PICK = 'race.pick';
const isAtWork = ({ status }: EntrantView) => ['pending', 'running', 'waiting'].includes(status);

export function Race({ run }: { run: RunView }): ReactNode {
  const t = useT();
  const { entrants } = run;
  const gate = run.gates.find(({ kind }) => kind === 'race');
  // Until an entrant is ranked, its worktrees tell how much it has changed.
  const changes = useChanges(run.id).data;
  const sizeOf = ({ rank, size, projects }: EntrantView): ChangeSize | undefined => {
    if (rank !== null) return size;
    const own = changes?.filter(({ project }) => projects.includes(project));
    if (!own?.length || own.some(({ problem }) => problem)) return undefined;
    const sum = (key: 'file_count' | 'added' | 'removed') => own.reduce((all, it) => all + it[key], 0);
    return { files: sum('file_count'), added: sum('added'), removed: sum('removed') };
  };
  const done = entrants.filter((it) => !isAtWork(it)).length;
  return (
    <div className={css.race}>
      <section className={css.field} aria-label={t('entrants')} {...(gate && frame(gate))}>
        <div className={css.tools}>
          <h2>{t(gate ? 'pickOne' : 'entrants')}</h2>
          <span role="status" className="dim spacer">
            {entrants.some(({ rank }) => rank)
              ? t('ranking')
              : t('running', { done, count: entrants.length })}
          </span>
          {gate?.choices.some(({ id }) => id === ABORT) && <PickNone gate={gate} />}
          <PickAgain run={run} />
        </div>
        <ul className={css.entrants}>
          {entrants.map((entrant) => (
            <Entrant
              key={entrant.name}
              entrant={entrant}
              size={sizeOf(entrant)}
              gate={gate}
              steps={run.steps}
            />
          ))}
        </ul>
      </section>
      {run.work === 'open' && done > 0 && (
        <Suspense fallback={<Loading />}>
          <Comparison run={run} />
        </Suspense>
      )}
    </div>
  );
}

function Entrant(props: {
  entrant: EntrantView;
  size?: ChangeSize;
  gate?: GateView;
  steps: StepView[];
}): ReactNode {
  const { entrant, size, gate, steps } = props;
  const [t, common, format, agentName] = [useT(), useCommon(), useFormat(), useAgentName()];
  const { name, agent, model, rank, status, verification, usage, duration_ms, won } = entrant;
  const turns = steps.filter(
    (it) => it.kind === 'agent' && it.log && entrant.projects.includes(it.lane ?? ''),
  );
  const who = [agentName(agent), model].filter(Boolean).join(' · ');
  const isOver = !isAtWork(entrant);
  const diff = size && size.files > 0 && (
    <>
      {common('files', { count: size.files })} <LineCounts added={size.added} removed={size.removed} />
    </>
  );
  const facts = [
    [
      t('checks'),
      (verification !== 'unverified' || rank !== null) && <VerificationBadge verification={verification} />,
    ],
    [t('diff'), diff || (isOver && size && t('nothing'))],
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
          {who !== name && <small className="dim truncate">{who}</small>}
        </div>
        {won ? (
          <Badge tone="accent" icon={Trophy}>
            {t('winner')}
          </Badge>
        ) : (
          // A green tick would pass for the checks' result.
          status !== 'done' && <StatusIcon status={status} />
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
      <footer>
        {turns.map(({ id, lane, log }) => {
          const title = turns.length > 1 ? (lane ?? id) : name;
          return (
            <Button
              key={`${id} ${lane}`}
              look="quiet"
              icon={ScrollText}
              aria-label={t('logOf', { name: title })}
              onClick={() => log && showLog(log, title)}
            >
              <span className="truncate">{turns.length > 1 ? title.replace(`@${name}`, '') : t('log')}</span>
            </Button>
          );
        })}
        {gate?.choices.some(({ id }) => id === name) && <Pick gate={gate} name={name} />}
      </footer>
    </li>
  );
}

function PickNone({ gate }: { gate: GateView }): ReactNode {
  const t = useT();
  const answer = useAnswer(gate);
  const stop = async () => {
    const question = {
      title: t('pickNoneTitle'),
      text: t('pickNoneText'),
      action: t('pickNone'),
      danger: true,
    };
    if (await confirm(question)) answer.mutate({ type: 'text', text: ABORT });
  };
  return (
    <Button small needs="gates" look="quiet" busy={answer.isPending} onClick={() => void stop()}>
      {t('pickNone')}
    </Button>
  );
}

/** Until the winner's work lands. */
function PickAgain({ run }: { run: RunView }): ReactNode {
  const t = useT();
  const again = useAction((step: string) => control(run, { type: 'rewind', step, message: null }));
  const step = run.steps.find(({ kind, title }) => kind === 'action' && title === PICK);
  const hasWinner = run.entrants.some(({ won }) => won);
  if (!step || !hasWinner || run.work !== 'open' || !canRewindTo(run, step)) return null;
  return (
    <Button small busy={again.isPending} onClick={() => again.mutate(step.id)}>
      {t('pickAgain')}
    </Button>
  );
}

function Pick({ gate, name }: { gate: GateView; name: string }): ReactNode {
  const t = useT();
  const answer = useAnswer(gate);
  return (
    <Button
      look={gate.choices[0]?.id === name ? 'primary' : 'plain'}
      needs="gates"
      aria-label={t('pickName', { name })}
      busy={answer.isPending}
      onClick={() => answer.mutate({ type: 'text', text: name })}
    >
      {t('pick')}
    </Button>
  );
}
