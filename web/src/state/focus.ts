// Whether the person is looking at this window.

import { useSyncExternalStore } from 'react';

function subscribe(changed: () => void): () => void {
  addEventListener('focus', changed);
  addEventListener('blur', changed);
  return () => {
    removeEventListener('focus', changed);
    removeEventListener('blur', changed);
  };
}

export function useFocused(): boolean {
  return useSyncExternalStore(subscribe, () => document.hasFocus());
}

/** An event of the window: a command in one of its terminals may have changed files. */
export const TERMINAL_RESTED = 'flowsmith:terminal-rested';
