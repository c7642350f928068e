// Which runs open on their overview, and not on the graph of their steps.

import type { RunView, StepView } from '../protocol/generated';

export function hasOutline(steps: StepView[]): boolean {
  return steps.some(({ heading }) => heading);
}

export function hasOverview({ record, steps, stages, entrants }: RunView): boolean {
  return stages.length + entrants.length === 0 && (!!record || hasOutline(steps));
}
