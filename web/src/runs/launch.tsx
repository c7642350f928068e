import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** Opens the dialog that starts a run, and goes to the run once it has started. */
export function launchRun(_: {
  workspace?: string;
  workflow?: string;
  task?: string;
  agent?: string;
  model?: string;
}): Promise<P.RunView | undefined> {
  return Promise.resolve(undefined);
}
