import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** The terminals and the live log. New terminals start in `folder`. */
export function Dock(_: { folder?: string }): ReactNode {
  return null;
}
