import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** All runs, or those of a workspace. It fills a Page. */
export function History(_: { workspace?: P.WorkspaceView }): ReactNode {
  return null;
}
