import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** All the turns of a session, with no composer. It fills its parent. */
export function Conversation(_: { session: string }): ReactNode {
  return null;
}
