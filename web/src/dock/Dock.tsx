// The panel under the page.

import type { ReactNode } from 'react';
import { usePreferences } from '../state/preferences';
import { LiveLog } from './LiveLog';
import { Terminals } from './Terminals';

/** The terminals and the live log. New terminals start in `folder`. */
export function Dock({ folder }: { folder?: string }): ReactNode {
  return usePreferences((all) => all.dock) === 'log' ? <LiveLog /> : <Terminals folder={folder} />;
}
