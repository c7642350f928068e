import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** A chat, or with no session the start of a new one in the workspace. It fills its parent. */
export function Chat(_: { session?: string; workspace?: P.WorkspaceView }): ReactNode {
  return null;
}
