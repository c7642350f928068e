import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** `origin` adds a line that says, and links to, where the gate is from. */
export function GateCard(_: { gate: P.GateView; origin?: boolean }): ReactNode {
  return null;
}
