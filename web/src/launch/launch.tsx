// The way in to the card that starts a run. The card itself loads when it is first wanted.

import { lazy } from 'react';
import { navigate } from '../app/address';
import { may } from '../hosts/here';
import type { RunRequest, RunView } from '../protocol/generated';
import { show } from '../ui/Dialog';
import { showLimit } from '../ui/toast';

const LaunchDialog = lazy(() => import('./LaunchDialog').then((it) => ({ default: it.LaunchDialog })));

/** What the card begins with. */
export interface Launch {
  workspace?: string;
  /** For a run outside any workspace. */
  folder?: string;
  workflow?: string;
  task?: string;
  agent?: string;
  model?: string;
  /** The chat that it is opened from. */
  chat?: string;
  /** What a chat's agent proposes. It gives all that is not given above. */
  proposal?: RunRequest;
}

/** Opens the card that starts a run. Then it goes to the run, unless that shows in the chat that started it. */
export async function launchRun(given: Launch): Promise<RunView | undefined> {
  if (!may('full')) return void showLimit();
  const run = await show<RunView>((close) => <LaunchDialog given={given} close={close} />);
  if (run && !run.chat && !given.proposal) navigate(`/r/${run.id}`);
  return run;
}
