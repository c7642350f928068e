// The way in to the dialog that starts a run. The dialog itself loads when it is first wanted.

import { lazy } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { RunView } from '../protocol/generated';
import { show } from '../ui/Dialog';

const LaunchDialog = lazy(() => import('./LaunchDialog').then((it) => ({ default: it.LaunchDialog })));

/** What the dialog begins with. */
export interface Launch {
  workspace?: string;
  workflow?: string;
  task?: string;
  agent?: string;
  model?: string;
}

/** Opens the dialog that starts a run, and goes to the run once it has started. */
export async function launchRun(given: Launch): Promise<RunView | undefined> {
  const run = await show<RunView>((close) => <LaunchDialog given={given} close={close} />);
  if (run) navigate(`/r/${run.id}`);
  return run;
}
