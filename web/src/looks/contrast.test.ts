// Holds every skin, theme and accent to WCAG AA, from the style sheets themselves.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Accent } from '../protocol/generated';
import { ACCENTS } from './accents';
import { contrast, hexOf, mix } from './colour';
import { resolve, type Tokens } from './tokens';
import { bandOf, inksOverWallpaper, tone } from './toning';

const SOURCE = join(import.meta.dirname, '..');
const read = (path: string) => readFileSync(join(SOURCE, path), 'utf8');
const STANDARD = read('styles/tokens.css');
const SKINS = [
  ['graphite', ''],
  ...readdirSync(join(SOURCE, 'styles/skins')).map((it) => [it, read(`styles/skins/${it}`)]),
];
const LOOKS = SKINS.flatMap(([skin, sheet]) =>
  (['light', 'dark'] as const).flatMap((theme) =>
    (['skin', ...Object.keys(ACCENTS)] as Accent[]).map((accent) => ({
      name: `${skin} ${theme} ${accent}`,
      theme,
      tokens: resolve([STANDARD, sheet], theme, accent),
    })),
  ),
);

const PAGE = 'bg bg-raised bg-sunken bg-hover bg-selected';
const TINTS = 'accent-bg good-bg bad-bg warn-bg risk-bg';
const SYNTAX = 'syntax-keyword syntax-string syntax-number syntax-title syntax-type syntax-comment';
/** Each of the first is drawn on each of the second. Text needs 4.5, and what shows a control needs 3. */
const USES: [string, string, number][] = [
  ['fg fg-soft fg-dim accent-fg good bad warn risk', `${PAGE} ${TINTS} bg-frame frame-a frame-b`, 4.5],
  [`fg ${SYNTAX}`, `${PAGE} ${TINTS} added-bg added-strong removed-bg removed-strong found`, 4.5],
  ['fg-dim good bad', 'added-bg removed-bg', 4.5],
  ['on-accent', 'accent accent-hover', 4.5],
  ['accent edge', 'bg bg-raised bg-sunken', 3],
];
const PAIRS = USES.flatMap(([inks, grounds, least]) =>
  inks.split(' ').flatMap((ink) => grounds.split(' ').map((ground) => ({ ink, ground, least }))),
);
/** Rules, dots and shades, on which nothing is written. */
const BARE = ['line', 'line-strong', 'edge', 'scrim', 'accent-fg', 'on-accent'];

function failures(tokens: Tokens): string[] {
  const failing = PAIRS.filter(({ ink, ground, least }) => contrast(tokens[ink], tokens[ground]) < least);
  return failing.map(({ ink, ground }) => `${ink} on ${ground}`);
}

/** The colours that a style sheet uses in a way that `USES` does not know. */
function unheld(sheet: string): string[] {
  const { tokens } = LOOKS[0];
  const used = (text: string, property: string) =>
    [...text.matchAll(new RegExp(`(?<![-\\w])${property}: var\\(--([a-z-]+)\\);`, 'g'))]
      .map(([, name]) => name)
      .filter((name) => /^(#|rgb)/.test(tokens[name] ?? ''));
  return sheet.split(/[{}]/).flatMap((rule) => {
    const [[ink], [ground]] = [used(rule, 'color'), used(rule, 'background(?:-color)?')];
    if (!ink && (!ground || BARE.includes(ground))) return [];
    const isHeld = PAIRS.some((it) => it.ink === (ink ?? it.ink) && it.ground === (ground ?? it.ground));
    return isHeld ? [] : [`${ink ?? 'anything'} on ${ground ?? 'anything'}`];
  });
}

test('every pair of colours has AA contrast in six skins, two themes and thirteen accents', () => {
  expect(LOOKS).toHaveLength(6 * 2 * 13);
  const found = LOOKS.flatMap(({ name, tokens }) =>
    [tokens, { ...tokens, ...inksOverWallpaper(tokens) }].flatMap(failures).map((it) => `${name}: ${it}`),
  );
  expect(found).toEqual([]);
});

test('the style sheets use no colour or pair that is not held', () => {
  const sheets = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((it) =>
    it.endsWith('.css'),
  );
  expect(sheets.length).toBeGreaterThan(40);
  expect(sheets.flatMap((path) => unheld(read(path)).map((it) => `${path}: ${it}`))).toEqual([]);
});

test('a skin gives every colour, in both themes', () => {
  const colours = Object.keys(LOOKS[0].tokens).filter((name) => LOOKS[0].tokens[name].startsWith('#'));
  for (const [skin, sheet] of SKINS.slice(1)) {
    for (const half of sheet.split("[data-theme='dark']")) {
      expect(
        colours.filter((name) => !half.includes(`--${name}:`)),
        skin,
      ).toEqual([]);
    }
  }
});

test('the checks fail on a faint colour and on a new pair', () => {
  expect(contrast('#000000', '#ffffff')).toBeCloseTo(21);
  expect([contrast('#767676', '#ffffff') >= 4.5, contrast('#777777', '#ffffff') >= 4.5]).toEqual([
    true,
    false,
  ]);
  const faint = "\n:root[data-theme='dark'] {\n  --syntax-comment: #999999;\n}";
  expect(failures(resolve([STANDARD, faint], 'dark', 'skin'))).toContain('syntax-comment on added-strong');
  expect(failures(resolve([STANDARD, faint], 'light', 'skin'))).toEqual([]);
  expect(unheld('a { color: var(--line); } b { color: var(--fg); background: var(--accent); }')).toEqual([
    'line on anything',
    'fg on accent',
  ]);
});

test('text has AA contrast over any pixel of a wallpaper, at any opacity', () => {
  const onPage = new Set(PAIRS.filter((it) => it.ground === 'bg' && it.least === 4.5).map((it) => it.ink));
  expect(new Set(Object.keys(inksOverWallpaper(LOOKS[0].tokens)))).toEqual(onPage);
  const byte = fc.oneof(fc.constantFrom(0, 255), fc.nat(255));
  const percent = fc.oneof(fc.constant(100), fc.nat(100));
  const readable = fc.property(
    fc.constantFrom(...LOOKS),
    byte,
    byte,
    byte,
    percent,
    ({ tokens, theme }, red, green, blue, opacity) => {
      const pixel = Uint8ClampedArray.of(red, green, blue, 255);
      tone(pixel, bandOf(tokens, theme));
      const [inChat, inFrame] = [tokens.bg, tokens['bg-frame']].map((it) =>
        mix(it, hexOf([...pixel.slice(0, 3)]), opacity / 100),
      );
      const grounds = [inChat, inFrame, mix(inFrame, tokens.bg, 0.35)];
      const inks = Object.values(inksOverWallpaper(tokens));
      return grounds.every((ground) => inks.every((ink) => contrast(ink, ground) >= 4.5));
    },
  );
  fc.assert(readable, { seed: 1, numRuns: 10_000 });
});
