import { expect, test } from 'vitest';
import type { TimingKind } from '../protocol/generated';
import { inWords, onClockOf } from './timing';

test.each<[TimingKind, string, string, string]>([
  ['cron', '0 3 * * *', 'At 03:00, every day', '在 03:00，每天'],
  ['cron', ' */15 * * * * ', 'Every 15 minutes', '每隔 15 分钟'],
  ['cron', '0 9 * * mon-fri', 'At 09:00, Monday through Friday', '在 09:00，星期一至星期五'],
  ['cron', 'no cron', 'no cron', 'no cron'],
  ['interval', '1h', 'Every hour', '每 1 小时'],
  ['interval', '1h 30m', 'Every 1 hour 30 minutes', '每 1 小时 30 分钟'],
  ['interval', '2d', 'Every 2 days', '每 2 天'],
  ['interval', '1500ms', 'Every 1500ms', '每 1500ms'],
  ['at', '2027-03-01T09:00', 'Once, at 2027-03-01 09:00', '仅一次，2027-03-01 09:00'],
])('%s "%s" is "%s"', (kind, text, english, chinese) => {
  const timing = { kind, text, both_days: false };
  expect([inWords(timing, 'en'), inWords(timing, 'zh')]).toEqual([english, chinese]);
});

test('the words say whether the day and the weekday must both match', () => {
  const [either, both] = [false, true].map((both_days) =>
    inWords({ kind: 'cron', text: '0 0 13 * 5', both_days }, 'en'),
  );
  expect(either).toBe('At 00:00, on day 13 of the month, and on Friday');
  expect(both).toBe('At 00:00, on day 13 of the month, only on Friday');
});

test("a time is on its zone's clock, and the hour that comes twice is told apart", () => {
  const [first, second] = [0, 1].map((hour) =>
    onClockOf('Europe/Berlin', Date.UTC(2027, 9, 31, hour, 30), 'en'),
  );
  expect(first).toMatch(/^Sun, Oct 31, 2027.* 02:30 GMT\+2$/);
  expect(second).toMatch(/^Sun, Oct 31, 2027.* 02:30 GMT\+1$/);
  expect(onClockOf('No/Where', 0, 'en')).toBe(onClockOf(null, 0, 'en'));
});
