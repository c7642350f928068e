// Each agent's success and cost, as a plot and as a table. What is not known is said in words, and never drawn.

import { Fragment, type ReactNode } from 'react';
import { useCommon } from '../i18n/common';
import { useFormat } from '../i18n/format';
import type { AgentRecord } from '../protocol/generated';
import { useAgentName } from '../protocol/queries';
import { Aside } from '../settings/parts';
import { Card } from '../ui/Page';
import { Table } from '../ui/Table';
import { interval } from './interval';
import { useT } from './messages';
import css from './Routing.module.css';

/** With fewer tasks than this, a mark is hollow. */
const FEW = 5;
const TICKS = [0, 0.5, 1];

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
const at = (share: number) => `${share * 100}%`;
const meanCost = ({ usd, priced }: AgentRecord) => (usd === null || priced === 0 ? null : usd / priced);

export function Plot({ agents }: { agents: AgentRecord[] }): ReactNode {
  const [t, common, format, nameOf] = [useT(), useCommon(), useFormat(), useAgentName()];
  const dearest = Math.max(0, ...agents.map((it) => meanCost(it) ?? 0));
  const rows = agents.map((it): [string, ...ReactNode[]] => {
    const [cost, [low, high]] = [meanCost(it), interval(it.successes, it.failures)];
    const ofSome = it.priced < it.tasks ? ` ${t('ofSome', { priced: it.priced, tasks: it.tasks })}` : '';
    return [
      it.agent,
      nameOf(it.agent),
      it.tasks,
      it.successes,
      it.failures,
      it.success_rate === null
        ? t('unjudged')
        : `${percent(it.success_rate)} (${percent(low)}–${percent(high)})`,
      cost === null ? t('unknown') : format.usd(cost) + ofSome,
      it.sent_back,
      it.mean_ms === null ? t('unknown') : format.duration(it.mean_ms),
    ];
  });
  const heads = (['tasks', 'successes', 'failures', 'rate', 'cost', 'sentBack', 'time'] as const).map((it) =>
    t(it),
  );
  return (
    <>
      <Card>
        <div className={css.plot} role="img" aria-label={t('plot')}>
          <span className={css.corner} />
          <small>{t('rate')}</small>
          <small>{t('cost')}</small>
          {agents.map((it) => (
            <Fragment key={it.agent}>
              <span className={css.name}>
                <span className="truncate">{nameOf(it.agent)}</span>
                <small>{t('judged', { count: it.successes + it.failures })}</small>
              </span>
              <Success record={it} />
              <Cost record={it} dearest={dearest} />
            </Fragment>
          ))}
          <span className={css.corner} />
          <svg className={css.axis}>
            {TICKS.map((tick) => (
              <text key={tick} x={at(tick)} y="60%" textAnchor="middle">
                {percent(tick)}
              </text>
            ))}
          </svg>
        </div>
        <Table label={t('table')} heads={[common('agent'), ...heads]} rows={rows} />
      </Card>
      <Aside>{t('legend', { few: FEW })}</Aside>
    </>
  );
}

function Success({
  record: { successes, failures, success_rate: rate },
}: {
  record: AgentRecord;
}): ReactNode {
  const t = useT();
  if (rate === null) return <small className={css.lack}>{t('unjudged')}</small>;
  const [low, high] = interval(successes, failures);
  return (
    <svg data-few={successes + failures < FEW}>
      {TICKS.map((tick) => (
        <line key={tick} className={css.rule} x1={at(tick)} x2={at(tick)} y1="0" y2="100%" />
      ))}
      <line className={css.range} x1={at(low)} x2={at(high)} y1="50%" y2="50%" />
      <circle className={css.mark} cx={at(rate)} cy="50%" r="5" />
    </svg>
  );
}

/** The share of its column that the longest bar takes. The rest is for its figure. */
const LONGEST = 0.6;

function Cost({ record, dearest }: { record: AgentRecord; dearest: number }): ReactNode {
  const [t, format, cost] = [useT(), useFormat(), meanCost(record)];
  if (cost === null) return <small className={css.lack}>{t('noCost')}</small>;
  const length = at(dearest > 0 ? (LONGEST * cost) / dearest : 0);
  return (
    <svg data-few={record.priced < FEW}>
      <line className={css.rule} x1="0" x2="0" y1="0" y2="100%" />
      <rect className={css.mark} y="35%" width={length} height="30%" rx="2" />
      <text x={length} dx="6" y="50%" dominantBaseline="central">
        {format.usd(cost)}
      </text>
    </svg>
  );
}
