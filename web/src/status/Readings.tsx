// Each meter's windows, with when they reset and how old the figures are.

import type { ReactNode } from 'react';
import { useFormat, useMinutes } from '../i18n/format';
import type { MeterReading, QuotaWindow } from '../protocol/generated';
import { Empty } from '../ui/States';
import { Ago, Badge, Gauge } from '../ui/Status';
import { useT } from './messages';
import { hasSource } from './meters';
import css from './StatusBar.module.css';

/** The daemon's fixed reasons. A failure stays in the words that it came in. */
const REASONS = [
  [/does not report its quota/, 'why.silent'],
  [/^Claude Code reports limits only/, 'why.claude'],
  [/^Codex reports limits only/, 'why.codex'],
  [/gave no limits for this account$/, 'why.none'],
  [/^its limits have reset/, 'why.reset'],
] as const;

export function Readings({ readings }: { readings: MeterReading[] }): ReactNode {
  const t = useT();
  const shown = readings.filter(hasSource);
  if (shown.length === 0) return <Empty small title={t('noMeters')} />;
  const why = (message: string, name: string) => {
    const known = REASONS.find(([words]) => words.test(message));
    return known ? t(known[1], { name }) : message;
  };
  return shown.map(({ id, name, label, status, windows, message, read_at }) => (
    <div key={id} className={css.reading} role="group" aria-label={name}>
      <div className={css.line}>
        <strong className="truncate">{name}</strong>
        {label && <span className="dim truncate">{label}</span>}
        <span className="spacer" />
        {read_at !== null && <Ago at={read_at} />}
        {status !== 'ok' && <Badge tone={status === 'failed' ? 'bad' : 'neutral'}>{t(status)}</Badge>}
      </div>
      {windows.map((window, index) => (
        <Window key={index} meter={name} window={window} />
      ))}
      {message && <p className={css.message}>{status === 'failed' ? message : why(message, name)}</p>}
    </div>
  ));
}

function Window({ meter, window }: { meter: string; window: QuotaWindow }): ReactNode {
  const [t, format, now] = [useT(), useFormat(), useMinutes()];
  const { minutes, used_percent, resets_at } = window;
  let name = t('window');
  if (minutes === 7 * 1440) name = t('weekly');
  else if (minutes && minutes % 1440 === 0) name = t('days', { count: minutes / 1440 });
  else if (minutes)
    name = minutes % 60 ? t('minutes', { count: minutes }) : t('hours', { count: minutes / 60 });
  return (
    <div className={css.window}>
      <span>{name}</span>
      <Gauge percent={used_percent} label={`${meter}, ${name}`} />
      <span className="figures">{Math.round(used_percent)}%</span>
      {resets_at !== null && (
        <span className="dim figures" title={format.moment(resets_at)}>
          {resets_at - now < 60_000 ? t('resetsNow') : t('resets', { when: format.ago(resets_at, now) })}
        </span>
      )}
    </div>
  );
}
