// The panel under the page.

import { Lock } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { limit, may } from '../hosts/here';
import { usePreferences } from '../state/preferences';
import { Empty } from '../ui/States';
import { Frame } from './Frame';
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
  if (usePreferences((all) => all.dock) === 'log') return <LiveLog />;
  if (may('full')) return <Terminals folder={folder} />;
  return (
    <Frame bar={null}>
      <Empty icon={Lock} title={limit() ?? ''} />
    </Frame>
  );
}
