// The emulator's colours and font, from the design tokens.

import type { ITerminalOptions } from '@xterm/xterm';
import { token } from '../state/preferences';

export function look(): ITerminalOptions {
  const isDark = document.documentElement.dataset.theme === 'dark';
  return {
    fontFamily: token('--font-terminal'),
    fontSize: parseFloat(token('--text-code')),
    lineHeight: 1.2,
    // Programs choose colours for a background that they cannot see.
    minimumContrastRatio: 4.6,
    theme: {
      background: token('--bg'),
      foreground: token('--fg'),
      cursor: token('--accent-fg'),
      cursorAccent: token('--bg'),
      selectionBackground: token('--accent-fg'),
      selectionInactiveBackground: token('--fg-dim'),
      scrollbarSliderBackground: token('--line-strong'),
      scrollbarSliderHoverBackground: token('--fg-dim'),
      scrollbarSliderActiveBackground: token('--fg-dim'),
      overviewRulerBorder: token('--bg'),
      black: token(isDark ? '--bg-selected' : '--fg'),
      red: token('--bad'),
      green: token('--good'),
      yellow: token('--warn'),
      blue: token('--syntax-title'),
      magenta: token('--risk'),
      cyan: token('--syntax-type'),
      white: token(isDark ? '--fg-soft' : '--line-strong'),
      brightBlack: token('--fg-dim'),
      brightRed: token('--bad'),
      brightGreen: token('--syntax-string'),
      brightYellow: token('--syntax-number'),
      brightBlue: token('--syntax-title'),
      brightMagenta: token('--risk'),
      brightCyan: token('--syntax-type'),
      brightWhite: token(isDark ? '--fg' : '--bg-raised'),
    },
  };
}
