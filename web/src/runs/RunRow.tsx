import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** A Row. `narrow` is for a pane of 300 pixels. */
export function RunRow(_: { run: P.RunSummary; narrow?: boolean }): ReactNode {
  return null;
}
