import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** One log, of a turn or of a command, followed while it grows. It fills its parent. */
export function LogView(_: { log: P.LogId }): ReactNode {
  return null;
}
