// The panel under the page.

import { type ReactNode, useEffect, useState } from 'react';
import { usePreferences } from '../state/preferences';
import { LiveLog } from './LiveLog';
import { Terminals } from './Terminals';

/** The terminals and the live log. New terminals start in `folder`. */
export function Dock({ folder }: { folder?: string }): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  // Typing goes on where it was before the dock opened.
  useEffect(
    () => () => {
      if (document.activeElement === document.body) opener?.focus();
    },
    [opener],
  );
  return usePreferences((all) => all.dock) === 'log' ? <LiveLog /> : <Terminals folder={folder} />;
}
