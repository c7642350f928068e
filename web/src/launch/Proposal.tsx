import type { ReactNode } from 'react';
import type { GateView } from '../protocol/generated';

export function Proposal({ gate }: { gate: GateView }): ReactNode {
  return gate.title;
}
