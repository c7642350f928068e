// Keeps text readable over any picture. Each pixel keeps its hue, and its luminance is moved into the range in which
// every colour of text still has WCAG AA contrast.

import type { Theme } from '../state/preferences';
import { byteOf, linear, luminance, mix, weigh } from './colour';
import type { Tokens } from './tokens';

/** A little over 4.5, for rounding and for blends with the page. */
const CONTRAST = 4.65;
const STEPS = 8191;
const LIGHT = Float32Array.from({ length: 256 }, (_, byte) => linear(byte));
const BYTES = Uint8Array.from({ length: STEPS + 1 }, (_, step) => byteOf(step / STEPS));

export type Band = [least: number, most: number];

/** What may be written straight on the page. Each is made firmer, which leaves a wallpaper more range. */
export function inksOverWallpaper(tokens: Tokens): Tokens {
  const coloured = Object.keys(tokens).filter((name) =>
    /^(accent-fg|good|bad|warn|risk|syntax-.*)$/.test(name),
  );
  const firmer = coloured.map((ink) => [ink, mix(tokens[ink]!, tokens.fg!, 0.35)] as const);
  const soft = tokens['fg-soft']!;
  return { fg: tokens.fg!, 'fg-soft': soft, 'fg-dim': soft, ...Object.fromEntries(firmer) };
}

export function bandOf(tokens: Tokens, theme: Theme): Band {
  const inks = Object.values(inksOverWallpaper(tokens)).map((ink) => luminance(ink) + 0.05);
  return theme === 'dark'
    ? [0.002, Math.min(...inks) / CONTRAST - 0.05]
    : [Math.max(...inks) * CONTRAST - 0.05, 0.98];
}

/** In place, on RGBA. */
export function tone(pixels: Uint8ClampedArray, [least, most]: Band): void {
  // A dark theme has so little range that its middle tones are lifted.
  const curve = most < 0.5 ? 0.6 : 0.9;
  for (let at = 0; at < pixels.length; at += 4) {
    const red = LIGHT[pixels[at]!]!;
    const green = LIGHT[pixels[at + 1]!]!;
    const blue = LIGHT[pixels[at + 2]!]!;
    const had = weigh(red, green, blue);
    const wanted = least + (most - least) * had ** curve;
    // A pixel is darkened as by a shade. One that is lightened keeps as much of its colour as a screen can show.
    const above = Math.max(red, green, blue) - had;
    const colour = wanted < had ? (0.85 * wanted) / had : Math.min(1, (1 - wanted) / (above + 0.04));
    pixels[at] = BYTES[Math.round(STEPS * (wanted + (red - had) * colour))]!;
    pixels[at + 1] = BYTES[Math.round(STEPS * (wanted + (green - had) * colour))]!;
    pixels[at + 2] = BYTES[Math.round(STEPS * (wanted + (blue - had) * colour))]!;
  }
}
