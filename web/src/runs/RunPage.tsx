import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
export function RunPage(_: { run: string; tab?: string }): ReactNode {
  return null;
}
