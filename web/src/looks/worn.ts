// The look that the page wears. This is all of it that the first load has.

import { create } from 'zustand';
import type { Appearance, AppearanceView } from '../protocol/generated';
import type { Link } from '../protocol/link';
import { prefer, usePreferences } from '../state/preferences';
import { showError } from '../ui/toast';

/** `first-paint.js` reads it too. */
export const CACHE = 'flowsmith.look.1';

interface Worn {
  /** What this machine's daemon keeps. A phone has none. */
  view?: AppearanceView;
  /** Changes that show already, and that the daemon has not yet confirmed. */
  trying: Partial<Appearance>;
  /** The style sheet in force. What draws without CSS draws again when it changes. */
  css: string;
}

export const useWorn = create<Worn>(() => ({
  trying: {},
  css: document.getElementById('look')?.textContent ?? '',
}));

/** `own` is the link to this machine's daemon, whichever host the page is on. */
export function followLook(own: Link): void {
  const snapshot = (view: AppearanceView) => {
    useWorn.setState({ view });
    const theme = useWorn.getState().trying.theme ?? view.appearance.theme;
    if (theme && theme !== usePreferences.getState().theme) prefer({ theme });
    if (!view.is_standard || useWorn.getState().css) import('./wear').catch(showError);
  };
  own.watch(
    'appearance/watch',
    {},
    {
      snapshot,
      change: (it) => it.method === 'appearance/changed' && snapshot(it.params),
      error: showError,
    },
  );
}
