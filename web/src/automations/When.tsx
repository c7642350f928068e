// The part of a new schedule's form that says when it is due, with the next times that come of that.

import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useId } from 'react';
import { useSettled } from '../launch/plan';
import { call } from '../protocol/client';
import type { NextTimes, Timing, TimingKind } from '../protocol/generated';
import { usePreferences } from '../state/preferences';
import { Field, Input, Segments } from '../ui/Field';
import { explain } from '../ui/toast';
import css from './Automations.module.css';
import { useT } from './messages';
import { Due, Trouble } from './parts';
import { inWords } from './timing';

/** Each kind keeps its own text, so that a look at another loses nothing. */
export type Draft = Record<TimingKind, string> & { kind: TimingKind; zone: string };

export const NIGHTLY: Draft = { kind: 'cron', cron: '0 3 * * *', interval: '6h', at: '', zone: '' };
const KINDS = ['cron', 'interval', 'at'] as const;

export function timingOf(due: Draft): Timing {
  return { kind: due.kind, text: due[due.kind].trim(), time_zone: due.zone.trim() || null, both_days: false };
}

export function useNextTimes(latest: Timing): UseQueryResult<NextTimes & { timing: Timing }> {
  const timing = JSON.parse(useSettled(JSON.stringify(latest))) as Timing;
  return useQuery({
    queryKey: ['schedule/preview', timing],
    queryFn: async ({ signal }) => ({ timing, ...(await call('schedule/preview', { timing }, signal)) }),
    enabled: timing.text !== '',
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

interface Props {
  value: Draft;
  next: ReturnType<typeof useNextTimes>;
  onChange: (value: Draft) => void;
}

export function When({ value, next, onChange }: Props): ReactNode {
  const [t, zones, language] = [useT(), useId(), usePreferences((all) => all.language)];
  const { kind, zone } = value;
  const isGiven = value[kind].trim() !== '';
  const refusal = isGiven && next.error && explain(next.error);
  return (
    <div className={css.stack}>
      <div>
        <Segments
          label={t('when')}
          value={kind}
          options={KINDS.map((it) => ({ value: it, label: t(`kind.${it}`) }))}
          onChange={(kind) => onChange({ ...value, kind })}
        />
      </div>
      <div className={css.fields}>
        <Field label={t(`text.${kind}`)} hint={t(`hint.${kind}`)}>
          <Input
            key={kind}
            type={kind === 'at' ? 'datetime-local' : 'text'}
            className={kind === 'cron' ? 'mono' : undefined}
            value={value[kind]}
            onChange={(event) => onChange({ ...value, [kind]: event.target.value })}
          />
        </Field>
        <Field label={t('zone')}>
          <Input
            list={zones}
            value={zone}
            placeholder={next.data?.time_zone}
            onChange={(event) => onChange({ ...value, zone: event.target.value })}
          />
        </Field>
      </div>
      <datalist id={zones}>
        {Intl.supportedValuesOf('timeZone').map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {refusal && <Trouble tone="bad" cause={refusal.cause} hint={refusal.hint} />}
      {isGiven && next.data && (
        <div className={css.times}>
          <strong>{inWords(next.data.timing, language)}</strong>
          <ol aria-label={t('nextTimes')}>
            {next.data.times.map((at) => (
              <li key={at}>
                <Due at={at} zone={next.data.time_zone} />
              </li>
            ))}
          </ol>
        </div>
      )}
    </div>
  );
}
