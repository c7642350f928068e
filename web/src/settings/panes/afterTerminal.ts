// A sign-in or an install that runs in the terminal has changed something by the time that it ends.

import { useEffect } from 'react';
import { type Tab, useTerminals } from '../../dock/terminals';
import type { Method } from '../../protocol/link';
import { refresh } from '../../protocol/queries';

const ended = (tabs: Tab[]) => tabs.filter((it) => it.fresh && it.ended).length;

export function useAfterTerminal(method: Method): void {
  useEffect(
    () =>
      useTerminals.subscribe((now, before) => {
        if (ended(now.tabs) > ended(before.tabs)) void refresh(method);
      }),
    [method],
  );
}
