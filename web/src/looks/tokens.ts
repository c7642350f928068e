// Works out the tokens of a skin, theme and accent from the text of the style sheets.

import type { Accent } from '../protocol/generated';
import type { Theme } from '../state/preferences';
import { ACCENTS } from './accents';
import { mix } from './colour';

/** By name, without the two dashes. */
export type Tokens = Record<string, string>;

function block(sheet: string, selector: string): Tokens {
  const body = sheet.split(`\n${selector} {`)[1]?.split('}')[0] ?? '';
  const found = [...body.matchAll(/--([a-z0-9-]+):\s*([^;]+);/g)];
  return Object.fromEntries(found.map(([, name, value]) => [name!, value!.replace(/\s+/g, ' ')]));
}

/** A later sheet overrides an earlier one. */
export function resolve(sheets: string[], theme: Theme, accent: Accent): Tokens {
  const selectors = theme === 'dark' ? [':root', ":root[data-theme='dark']"] : [':root'];
  const tokens: Tokens = {};
  for (const sheet of sheets) for (const selector of selectors) Object.assign(tokens, block(sheet, selector));
  if (accent === 'skin') return tokens;
  const [fill, hovered, onFill, asText] = ACCENTS[accent][theme];
  return {
    ...tokens,
    accent: fill,
    'accent-hover': hovered,
    'on-accent': onFill,
    'accent-fg': asText,
    'accent-bg': theme === 'dark' ? mix(tokens.bg!, fill, 0.16) : mix(tokens['bg-raised']!, fill, 0.1),
  };
}
