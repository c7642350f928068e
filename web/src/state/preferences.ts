// What this browser remembers of how its person likes the cockpit.

import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Accent, Skin } from '../protocol/generated';

export type Language = 'en' | 'zh';
export type Theme = 'light' | 'dark';
export type Occasion = 'approval' | 'input' | 'done';

export interface Preferences {
  language: Language;
  /** In the cockpit, a copy of what its daemon keeps. */
  theme: Theme | 'system';
  /** Only the phone app uses these two. */
  skin: Skin;
  accent: Accent;
  notify: Record<Occasion | 'any', boolean>;
  /** The id of the editor that was last chosen. */
  editor: string | null;
  sidebar: boolean;
  inspector: boolean;
  dock: 'terminal' | 'log' | null;
}

export const usePreferences = create<Preferences>()(
  persist(
    (): Preferences => ({
      language: navigator.language.toLowerCase().startsWith('zh') ? 'zh' : 'en',
      theme: 'system',
      skin: 'graphite',
      accent: 'skin',
      notify: { any: true, approval: true, input: true, done: true },
      editor: null,
      sidebar: true,
      inspector: true,
      dock: null,
    }),
    { name: 'flowsmith.preferences', version: 1 },
  ),
);

export function prefer(change: Partial<Preferences>): void {
  usePreferences.setState(change);
}

function mediaHook(query: string): () => boolean {
  const media = matchMedia(query);
  // It is read only once: in Chromium, a read between a change and its event can swallow the event.
  const useMatches = create(() => media.matches);
  media.addEventListener('change', ({ matches }) => useMatches.setState(matches));
  return useMatches;
}

/** The style sheets switch at the same width. */
export const usePhone = mediaHook('(max-width: 760px)');
export const useRoomy = mediaHook('(min-width: 1150px)');
const useDarkSystem = mediaHook('(prefers-color-scheme: dark)');

/** The theme in force. */
export function useTheme(): Theme {
  const theme = usePreferences((all) => all.theme);
  const system = useDarkSystem() ? 'dark' : 'light';
  return theme === 'system' ? system : theme;
}

/** A design token's present value, for libraries that draw without CSS. */
export function token(name: `--${string}`): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}
