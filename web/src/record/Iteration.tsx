// The rounds of an iteration, as a plot and as a table. A round that gave no number is in the table alone.

import { Check, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import { Ticked } from '../gates/Prose';
import type { Iteration as Rounds } from '../protocol/generated';
import { Card, Section } from '../ui/Page';
import { Badge } from '../ui/Status';
import { Table } from '../ui/Table';
import css from './Iteration.module.css';
import { useT } from './messages';
import { LogButton, useFigure, Words } from './parts';
import { scaleOf } from './scale';

/** At most about this many rounds are numbered on the axis. */
const LABELS = 10;

export function Iteration({ iteration }: { iteration: Rounds }): ReactNode {
  const [t, phrase, figure] = [useT(), usePhrase(), useFigure()];
  const { metric, direction, target, baseline, rounds } = iteration;
  const say = (value: number | null) => (value === null ? t('noNumber') : figure(value));
  const standing = rounds.findLast((it) => it.is_kept && it.value !== null)?.value ?? baseline;
  const isMet = standing !== null && (direction === 'up' ? standing >= target : standing <= target);
  const facts = { metric: phrase(metric), baseline: say(baseline), now: say(standing), target: say(target) };
  const rows = rounds.map(({ description, value, is_kept, reason, log }, index): [string, ...ReactNode[]] => [
    String(index),
    <>
      <span className="dim">{index + 1}</span> <Ticked text={description} />
      <Words dim text={phrase(reason)} />
    </>,
    say(value),
    <span key="outcome" className={css.outcome}>
      <Badge icon={is_kept ? Check : X} tone={is_kept ? 'good' : 'warn'}>
        {t(is_kept ? 'kept' : 'reverted')}
      </Badge>
      <LogButton log={log} of={t('roundNumber', { number: index + 1 })} />
    </span>,
  ]);
  return (
    <Section title={t('iteration')}>
      <Card>
        <figure className={css.figure}>
          <figcaption>
            <strong>
              <Ticked text={facts.metric} />
            </strong>
            <span className="dim">{t(`better.${direction}`)}</span>
            <span className="spacer" />
            <span className="figures">{t('standing', facts)}</span>
            <Badge tone={isMet ? 'good' : 'warn'}>{t(isMet ? 'met' : 'unmet')}</Badge>
          </figcaption>
          {rounds.length > 0 && <Plot iteration={iteration} label={t('plot', facts)} />}
          <ul className={css.legend}>
            <Key name={t('baseline', facts)} mark={<line className={css.baseline} x2="16" y1="6" y2="6" />} />
            <Key name={t('target', facts)} mark={<line className={css.target} x2="16" y1="6" y2="6" />} />
            <Key name={t('kept')} mark={<Mark x="8" y="6" isKept />} />
            <Key name={t('reverted')} mark={<Mark x="8" y="6" isKept={false} />} />
          </ul>
        </figure>
        {rows.length > 0 && (
          <Table label={t('rounds')} heads={[t('round'), t('value'), t('outcome')]} rows={rows} />
        )}
      </Card>
    </Section>
  );
}

function Key({ name, mark }: { name: string; mark: ReactNode }): ReactNode {
  return (
    <li>
      <svg aria-hidden>{mark}</svg>
      {name}
    </li>
  );
}

function Mark({ x, y, isKept }: { x: string; y: string; isKept: boolean }): ReactNode {
  return (
    <svg x={x} y={y}>
      {isKept ? (
        <circle className={css.kept} r="4.5" />
      ) : (
        <path className={css.reverted} d="M-4-4L4 4M4-4L-4 4" />
      )}
    </svg>
  );
}

function Plot({
  iteration: { target, baseline, rounds },
  label,
}: {
  iteration: Rounds;
  label: string;
}): ReactNode {
  const figure = useFigure();
  const all = [{ value: baseline, is_kept: true }, ...rounds];
  const points = all.flatMap(({ value, is_kept }, round) =>
    value === null ? [] : { round, value, is_kept },
  );
  const { ticks, share } = scaleOf([target, ...points.map(({ value }) => value)]);
  const x = (round: number) => `${3 + (94 * round) / rounds.length}%`;
  const y = (value: number) => `${100 * (1 - share(value))}%`;
  const level = (value: number) => ({ x2: '100%', y1: y(value), y2: y(value) });
  const kept = points.filter(({ is_kept }) => is_kept);
  const widest = Math.max(...ticks.map((tick) => figure(tick).length));
  return (
    <div className={css.plot} style={{ paddingLeft: `${widest + 1}ch` }}>
      <svg role="img" aria-label={label}>
        {ticks.map((tick) => (
          <g key={tick}>
            <line className={css.rule} {...level(tick)} />
            <text x="-6" y={y(tick)} textAnchor="end" dominantBaseline="central">
              {figure(tick)}
            </text>
          </g>
        ))}
        {all.map(
          (_, round) =>
            round % Math.ceil(rounds.length / LABELS) === 0 && (
              <text key={round} x={x(round)} y="100%" dy="20" textAnchor="middle">
                {round}
              </text>
            ),
        )}
        {baseline !== null && <line className={css.baseline} {...level(baseline)} />}
        <line className={css.target} {...level(target)} />
        {kept.map(({ round, value }, index) => {
          const to = kept[index + 1] ?? { round: rounds.length, value };
          // The value stands through the rounds that were reverted.
          const turn = x(Math.max(to.round - 1, round));
          return (
            <g key={round} className={css.path}>
              <line x1={x(round)} y1={y(value)} x2={turn} y2={y(value)} />
              <line x1={turn} y1={y(value)} x2={x(to.round)} y2={y(to.value)} />
            </g>
          );
        })}
        {points.map(({ round, value, is_kept }) => (
          <Mark key={round} x={x(round)} y={y(value)} isKept={is_kept} />
        ))}
      </svg>
    </div>
  );
}
