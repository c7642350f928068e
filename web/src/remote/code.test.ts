import { base64urlnopad } from '@scure/base';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { CallError } from '../protocol/link';
import { parseCode } from './code';

vi.mock('../state/preferences', () => ({ usePreferences: { getState: () => ({ language: 'en' }) } }));

const SEEDED = { seed: 1, numRuns: 200 };
const bytes = (length: number) =>
  fc.uint8Array({ minLength: length, maxLength: length }).map(base64urlnopad.encode);
const url = fc.constantFrom(
  'ws://192.168.1.5:7767/link',
  'ws://[fd00::1]:7767/link',
  'wss://例子.example/a?b=c&d',
);
const codes = fc.record(
  {
    key: bytes(32),
    secret: bytes(16),
    expiresAt: fc.nat().map((it) => it * 1000),
    name: fc.oneof(fc.string({ unit: 'grapheme', minLength: 1 }), fc.constant('小王的 "Mac"，pair?')),
    addresses: fc.array(url, { minLength: 1, maxLength: 3 }),
    relay: fc.option(url),
  },
  { noNullPrototype: true },
);

function written({ key, secret, expiresAt, name, addresses, relay }: ReturnType<typeof parseCode>): string {
  const fields = new URLSearchParams({
    v: '1',
    k: key,
    e: String(expiresAt / 1000),
    n: name,
    later: '1',
  });
  for (const address of addresses) fields.append('a', address);
  if (relay) fields.append('r', relay);
  fields.append('s', secret);
  return `pair?${fields}`;
}

test('a code reads the same however it was linked, quoted or wrapped', () => {
  const around = fc.constantFrom(
    ['flowsmith://', ''],
    ['\ufeff https://app.example/sub/#', '\r\n'],
    ['配对码：“flowsmith://', '”。'],
    ['(flowsmith://', ').'],
    ['flowsmith://', '\nIt lasts ten minutes'],
    ['<flowsmith://', '> thanks'],
  );
  const breaks = fc.array(fc.tuple(fc.nat(), fc.constantFrom(' ', '\r\n', '\t', '\u3000', '\u200b', '\n> ')));
  fc.assert(
    fc.property(codes, around, breaks, (code, [before, after], breaks) => {
      let text = before + written(code) + after;
      for (const [at, blank] of breaks)
        text = text.slice(0, at % text.length) + blank + text.slice(at % text.length);
      expect(parseCode(text)).toEqual(code);
      expect(parseCode(text.replaceAll('&', '&amp;'))).toEqual(code);
    }),
    SEEDED,
  );
});

test('a damaged code is refused in words, or still has whole keys and socket addresses', () => {
  fc.assert(
    fc.property(codes, fc.nat(), fc.nat(40), fc.string({ unit: 'binary' }), (code, place, length, junk) => {
      const whole = written(code);
      const at = place % whole.length;
      let read;
      try {
        read = parseCode(whole.slice(0, at) + junk + whole.slice(at + length));
      } catch (error) {
        return void expect(error).toBeInstanceOf(CallError);
      }
      expect([read.key, read.secret].map((it) => base64urlnopad.decode(it).length)).toEqual([32, 16]);
      for (const it of [...read.addresses, read.relay ?? 'ws://a'])
        expect(new URL(it).protocol).toMatch(/^wss?:$/);
    }),
    SEEDED,
  );
});

const START = `flowsmith://pair?v=1&k=${'A'.repeat(43)}&s=${'A'.repeat(22)}&e=1&n=a`;

test.each([
  ['', 'not a pairing code'],
  ['myflowforge://add-host?v=1', 'not a pairing code'],
  ['flowsmith://pair?v=2', 'another release'],
  [START.slice(0, 40), 'at “k”'],
  [START, 'at “a”'],
  [`${START}&r=javascript:alert(1)`, 'at “r”'],
  [START.repeat(100), 'at most 8192'],
])('a bad code names its cause: %#', (text, cause) => {
  expect(() => parseCode(text)).toThrow(cause);
});
