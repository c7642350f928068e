// Times, counts and money, in the person's language.

import { useSyncExternalStore } from 'react';
import type { Usage } from '../protocol/generated';
import { type Language, usePreferences } from '../state/preferences';
import { common } from './common';

export interface Format {
  /** "5 min. ago", or a date when it is more than a week away. */
  ago: (at: number, now: number) => string;
  moment: (at: number) => string;
  duration: (ms: number) => string;
  /** "12K". */
  count: (count: number) => string;
  bytes: (bytes: number) => string;
  usd: (usd: number) => string;
  /** Its cost, or its tokens when the CLI reports no cost. Empty when nothing was used. */
  usage: (usage: Usage) => string;
}

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

function formats(language: Language): Format {
  const locale = language === 'zh' ? 'zh-CN' : 'en';
  const relative = new Intl.RelativeTimeFormat(locale, { style: 'narrow', numeric: 'auto' });
  const date = new Intl.DateTimeFormat(locale, { dateStyle: 'medium' });
  const moment = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' });
  const compact = new Intl.NumberFormat(locale, { notation: 'compact' });
  const money = new Intl.NumberFormat(locale, {
    style: 'currency',
    currency: 'USD',
    currencyDisplay: 'narrowSymbol',
  });
  const unit = (unit: string) =>
    new Intl.NumberFormat(locale, { style: 'unit', unit, unitDisplay: 'narrow', maximumFractionDigits: 1 });
  const [hours, minutes, seconds] = [unit('hour'), unit('minute'), unit('second')];
  const [kilobytes, megabytes, gigabytes] = [unit('kilobyte'), unit('megabyte'), unit('gigabyte')];
  const usd = (usd: number) => (usd > 0 && usd < 0.01 ? `<${money.format(0.01)}` : money.format(usd));
  return {
    ago(at, now) {
      const [gap, size] = [at - now, Math.abs(at - now)];
      if (size < MINUTE) return common('justNow');
      if (size < HOUR) return relative.format(Math.trunc(gap / MINUTE), 'minute');
      if (size < DAY) return relative.format(Math.trunc(gap / HOUR), 'hour');
      return size < 7 * DAY ? relative.format(Math.trunc(gap / DAY), 'day') : date.format(at);
    },
    moment: (at) => moment.format(at),
    duration(ms) {
      const [h, m, s] = [Math.floor(ms / HOUR), Math.floor(ms / MINUTE) % 60, Math.floor(ms / 1000) % 60];
      if (ms < MINUTE) return seconds.format(ms < 10_000 ? Math.max(ms, 0) / 1000 : s);
      return h ? `${hours.format(h)} ${minutes.format(m)}` : `${minutes.format(m)} ${seconds.format(s)}`;
    },
    count: (count) => compact.format(count),
    bytes: (bytes) =>
      bytes < 1e6
        ? kilobytes.format(bytes / 1e3)
        : bytes < 1e9
          ? megabytes.format(bytes / 1e6)
          : gigabytes.format(bytes / 1e9),
    usd,
    usage({ usd: cost, input_tokens, output_tokens }) {
      if (cost) return usd(cost);
      const tokens = input_tokens + output_tokens;
      return tokens ? common('tokens', { tokens: compact.format(tokens) }) : '';
    },
  };
}

const made: Partial<Record<Language, Format>> = {};
const formatsOf = (language: Language) => (made[language] ??= formats(language));

export function useFormat(): Format {
  return formatsOf(usePreferences((all) => all.language));
}

function clock(step: number): () => number {
  const subscribe = (tick: () => void) => {
    const timer = setInterval(tick, step);
    return () => clearInterval(timer);
  };
  return function useClock() {
    return useSyncExternalStore(subscribe, () => Math.ceil(Date.now() / step) * step);
  };
}

/** The time, for something that shows seconds. */
export const useSeconds = clock(1000);
/** The time, for something that shows minutes. */
export const useMinutes = clock(20_000);

/** The last part of a path. */
export function baseName(path: string): string {
  return path.split('/').findLast(Boolean) ?? path;
}
