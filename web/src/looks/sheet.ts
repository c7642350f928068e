// Writes an appearance as a style sheet of tokens. The standard one needs none.

import type { Appearance } from '../protocol/generated';
import { tokensOf } from './skins';
import type { Tokens } from './tokens';
import { inksOverWallpaper } from './toning';

export const STANDARD: Appearance = {
  theme: null,
  skin: 'graphite',
  accent: 'skin',
  wallpaper: 'none',
  wallpaper_area: 'chat',
  wallpaper_opacity: 80,
  wallpaper_position: 'center',
  font: 'standard',
  code_font: 'standard',
  app_size: 13,
  chat_size: 14,
  weight: 400,
  line_height: 1.6,
  letter_spacing: 0,
};

export const INSTALLED = 'installed:';

/** A fetched font goes by its id, and so is never mistaken for an installed one. */
export function familyOf(font: string): string {
  return font.startsWith(INSTALLED) ? font.slice(INSTALLED.length) : `flowsmith-${font}`;
}

function type(look: Appearance, tokens: Tokens): Tokens {
  const stack = (font: string, rest: string) => (font === 'standard' ? rest : `"${familyOf(font)}", ${rest}`);
  return {
    font: stack(look.font, tokens.font!),
    'font-mono': stack(look.code_font, tokens['font-mono']!),
    'app-growth': `${look.app_size - STANDARD.app_size}px`,
    'chat-growth': `${look.chat_size - STANDARD.chat_size}px`,
    weight: `${look.weight}`,
    'leading-read': `${look.line_height}`,
    tracking: `${look.letter_spacing}em`,
  };
}

/** `--wallpaper` is the toned picture, which comes later. */
function wallpaper(look: Appearance, tokens: Tokens): Tokens {
  if (look.wallpaper === 'none') return {};
  const veil = (colour: string, opacity: number) => {
    const tint = `color-mix(in srgb, var(--${colour}) ${opacity}%, transparent)`;
    return `linear-gradient(${tint}, ${tint})`;
  };
  const over = (colour: string) =>
    `${veil(colour, 100 - look.wallpaper_opacity)}, var(--wallpaper, none) ${look.wallpaper_position} / cover no-repeat`;
  const area: Tokens =
    look.wallpaper_area === 'chat'
      ? { 'chat-art': over('bg') }
      : { 'frame-art': over('bg-frame'), sheet: 'color-mix(in srgb, var(--bg) 35%, transparent)' };
  return { ...area, ...inksOverWallpaper(tokens) };
}

export function sheetOf(look: Appearance): string {
  const rules = (['light', 'dark'] as const).map((theme) => {
    const [standard, tokens] = [tokensOf('graphite', theme, 'skin'), tokensOf(look.skin, theme, look.accent)];
    const all = Object.entries({ ...tokens, ...type(look, tokens), ...wallpaper(look, tokens) });
    const changed = all.filter(([name, value]) => value !== standard[name]);
    const body = changed.map(([name, value]) => `--${name}:${value};`).join('');
    // It outranks the tokens' own rules, wherever it stands in the page.
    return body && `html:root[data-theme=${theme}]{${body}}`;
  });
  return rules.join('');
}
