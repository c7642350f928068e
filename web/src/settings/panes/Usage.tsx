// What was used, by day and by agent.

import { ChartColumn } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { useCommon } from '../../i18n/common';
import { useFormat, useMinutes } from '../../i18n/format';
import type { Spending } from '../../protocol/generated';
import { useAgentName, useCall } from '../../protocol/queries';
import { usePreferences } from '../../state/preferences';
import { midnight, total } from '../../status/spending';
import { Segments } from '../../ui/Field';
import { Card, Section } from '../../ui/Page';
import { Empty, Loaded } from '../../ui/States';
import css from '../Settings.module.css';
import { useT } from './messages';

export function Usage(): ReactNode {
  const t = useT();
  const [period, setPeriod] = useState('30');
  const now = useMinutes();
  const days = Array.from({ length: Number(period) }, (_, back) => midnight(now, back));
  const usage = useCall('usage/list', { since: days.at(-1) ?? now });
  const options = [7, 30, 90].map((count) => ({ value: String(count), label: t('days', { count }) }));
  const show = (all: Spending[]) =>
    all.length > 0 ? (
      <Report all={all} days={days} />
    ) : (
      <Card>
        <Empty icon={ChartColumn} title={t('noUsage')} />
      </Card>
    );
  return (
    <>
      <Segments label={t('period')} value={period} options={options} onChange={setPeriod} />
      <Loaded from={usage}>{show}</Loaded>
    </>
  );
}

function grouped<K>(all: Spending[], keyOf: (it: Spending) => K): Map<K, Spending[]> {
  const groups = new Map<K, Spending[]>();
  for (const it of all) {
    const key = keyOf(it);
    if (!groups.get(key)?.push(it)) groups.set(key, [it]);
  }
  return groups;
}

/** `days` are newest first. */
function Report({ all, days }: { all: Spending[]; days: number[] }): ReactNode {
  const [t, common, format] = [useT(), useCommon(), useFormat()];
  const nameOf = useAgentName();
  const language = usePreferences((it) => it.language);
  const date = new Intl.DateTimeFormat(language, { month: 'short', day: 'numeric' });
  const byDay = grouped(all, (it) => midnight(it.at));
  const byAgent = (some: Spending[]) => [...grouped(some, (it) => it.agent)];
  // Cost would leave out the agents that report none.
  const inTokens = all.some(
    ({ usage }) => usage.usd === null && usage.input_tokens + usage.output_tokens > 0,
  );
  const bars = days.toReversed().map((day) => {
    const { usd, input_tokens, output_tokens } = total(byDay.get(day) ?? []);
    return { day, size: inTokens ? input_tokens + output_tokens : (usd ?? 0) };
  });
  const most = Math.max(...bars.map((it) => it.size));
  const amount = inTokens ? format.count : format.usd;
  const chart = t(inTokens ? 'tokensByDay' : 'costByDay');
  return (
    <>
      <Section title={chart} action={<span className={css.text}>{t('most', { amount: amount(most) })}</span>}>
        <Card>
          <div className={css.chart} role="img" aria-label={chart}>
            {bars.map(({ day, size }) => (
              <span
                key={day}
                title={`${date.format(day)}: ${amount(size)}`}
                data-empty={size === 0}
                style={{ height: `${(100 * size) / (most || 1)}%` }}
              />
            ))}
          </div>
          <div className={css.axis}>
            <span>{date.format(days.at(-1))}</span>
            <span>{date.format(days[0])}</span>
          </div>
        </Card>
      </Section>
      <Table title={t('byAgent')} heading={common('agent')}>
        {byAgent(all).map(([agent, some]) => (
          <Figures key={agent} name={nameOf(agent)} of={some} />
        ))}
        <Figures name={t('total')} of={all} data-sum />
      </Table>
      <Table title={t('byDay')} heading={t('day')}>
        {[...byDay].reverse().map(([day, some]) => (
          <Fragment key={day}>
            <Figures name={date.format(day)} of={some} data-sum />
            {byAgent(some).map(([agent, own]) => (
              <Figures key={agent} name={nameOf(agent)} of={own} data-part />
            ))}
          </Fragment>
        ))}
      </Table>
    </>
  );
}

function Table({
  title,
  heading,
  children,
}: {
  title: string;
  heading: string;
  children: ReactNode;
}): ReactNode {
  const t = useT();
  return (
    <Section title={title}>
      <Card>
        <table className={css.table}>
          <thead>
            <tr>
              <th>{heading}</th>
              <th>{t('input')}</th>
              <th className="wide-only">{t('cached')}</th>
              <th>{t('output')}</th>
              <th>{t('cost')}</th>
            </tr>
          </thead>
          <tbody>{children}</tbody>
        </table>
      </Card>
    </Section>
  );
}

function Figures({ name, of, ...row }: { name: string; of: Spending[] }): ReactNode {
  const format = useFormat();
  const { input_tokens, cached_tokens, output_tokens, usd } = total(of);
  return (
    <tr {...row}>
      <th scope="row">{name}</th>
      <td>{format.count(input_tokens)}</td>
      <td className="wide-only">{format.count(cached_tokens)}</td>
      <td>{format.count(output_tokens)}</td>
      <td>{usd === null ? '–' : format.usd(usd)}</td>
    </tr>
  );
}
