// The outline of a long run: its steps with a heading, and the work that each has done.

import type { StepView } from '../protocol/generated';
import { flatten, type StepNode, treeOf } from '../runs/tree';
import { hasOutline } from './outlined';

export interface Part extends StepNode {
  heading: string;
  /** The steps inside it that have begun and tell a person something. */
  work: StepNode[];
  /** The others that have begun. */
  bookkeeping: StepNode[];
}

export const isLive = ({ status }: StepView): boolean => status === 'running' || status === 'waiting';

/** A group whose steps were all skipped ends as done. */
export function isSkipped({ step, work, bookkeeping }: Part): boolean {
  return step.status === 'skipped' || (step.status === 'done' && work.length + bookkeeping.length === 0);
}

function isTelling(step: StepView): boolean {
  const isRoutine = step.kind === 'action' || step.kind === 'wait';
  return !isRoutine || !!step.heading || !!step.log || step.status === 'failed' || isLive(step);
}

function partsIn(nodes: StepNode[]): Part[] {
  return nodes.flatMap((node): Part[] => {
    const { step } = node;
    const inner = step.for_each ? [] : node.branches.flatMap((branch) => partsIn(branch.nodes));
    const titled = inner.filter((it) => it.step.heading);
    // A heading over several others only says which way the run went.
    if (step.status !== 'skipped' && titled.length > (step.heading ? 1 : 0)) return inner;
    // Work between the headings shows for as long as it matters.
    const matters = step.kind !== 'action' && (isLive(step) || step.status === 'failed');
    const heading = step.heading ?? (matters ? step.id.replaceAll('_', ' ') : null);
    if (!heading) return titled.map((it) => ({ ...it, step: { ...it.step, status: 'skipped' } }));
    const begun = flatten([node]).filter(
      ({ step, branches }) => branches.length === 0 && step.status !== 'pending' && step.status !== 'skipped',
    );
    const [work, bookkeeping] = [true, false].map((is) => begun.filter(({ step }) => isTelling(step) === is));
    return [{ ...node, heading, work: work ?? [], bookkeeping: bookkeeping ?? [] }];
  });
}

export function outlineOf(steps: StepView[]): Part[] {
  return hasOutline(steps) ? partsIn(treeOf(steps)) : [];
}

/** The part that is under way, or else the last that was reached. */
export function presentIn(parts: Part[]): Part | undefined {
  return (
    parts.find(({ step }) => isLive(step)) ??
    parts.findLast((it) => it.step.status === 'failed' || (it.step.status === 'done' && !isSkipped(it))) ??
    parts.find((it) => !isSkipped(it))
  );
}
