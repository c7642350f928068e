// When a schedule is due, in words, and its times on its own zone's clock.

import cronstrue from 'cronstrue';
import 'cronstrue/locales/zh_CN';
import type { Timing } from '../protocol/generated';
import type { Language } from '../state/preferences';

const UNITS: Record<string, string | undefined> = { s: 'second', m: 'minute', h: 'hour', d: 'day' };

const localeOf = (language: Language) => (language === 'zh' ? 'zh-CN' : 'en');

function cronInWords({ text, both_days }: Timing, language: Language): string {
  const words = cronstrue.toString(text.trim(), {
    locale: language === 'zh' ? 'zh_CN' : 'en',
    use24HourTimeFormat: true,
    logicalAndDayFields: both_days,
    // It adds "every day", which only fixed hours need.
    verbose: /^(\d+\s+[\d,]+\s|@daily)/.test(text.trim()),
  });
  return language === 'zh' ? words.replaceAll(', ', '，').replace(/在(?=\d)/, '在 ') : words;
}

function intervalInWords({ text }: Timing, language: Language): string {
  if (!/^(\s*\d+[smhd])+\s*$/.test(text)) return language === 'zh' ? `每 ${text}` : `Every ${text}`;
  const parts = [...text.matchAll(/(\d+)([smhd])/g)].map(([, count, unit = '']) =>
    Number(count).toLocaleString(localeOf(language), {
      style: 'unit',
      unit: UNITS[unit],
      unitDisplay: 'long',
    }),
  );
  const length = parts.join(' ');
  return language === 'zh'
    ? `每 ${length.replace(/(?<=\d)(?=\p{L})/gu, ' ')}`
    : `Every ${parts.length === 1 ? length.replace(/^1 /, '') : length}`;
}

/** A cron text that has no words is given as it is. */
export function inWords(timing: Timing, language: Language): string {
  switch (timing.kind) {
    case 'cron':
      try {
        return cronInWords(timing, language);
      } catch {
        return timing.text;
      }
    case 'interval':
      return intervalInWords(timing, language);
    case 'at': {
      const moment = timing.text.replace(/(?<=\d)T(?=\d)/, ' ');
      return language === 'zh' ? `仅一次，${moment}` : `Once, at ${moment}`;
    }
  }
}

/** With the offset, which tells the two sides of a daylight-saving change apart. A zone that the browser lacks gives its own. */
export function onClockOf(zone: string | null | undefined, at: number, language: Language): string {
  const write = (timeZone?: string) =>
    new Date(at).toLocaleString(localeOf(language), {
      weekday: 'short',
      year: 'numeric',
      month: 'short',
      day: 'numeric',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
      timeZoneName: 'short',
      timeZone,
    });
  try {
    return write(zone ?? undefined);
  } catch {
    return write();
  }
}
