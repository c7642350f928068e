// What the steps of a plan may touch, in the form in which a person reads it.

import type { Capability, StepKind, StepPermit, StepView } from '../protocol/generated';

/** In the order shown. Those marked `true` reach past the run's own folder and agents. */
const REACHES_OUT: Record<Capability, boolean> = {
  unguarded: true,
  credentials: true,
  net: true,
  git: true,
  browser: true,
  'browser:evaluate': true,
  agent: false,
  shell: false,
  'fs:read': false,
  'fs:write': false,
  memory: false,
};

const HAVE_NONE: StepKind[] = ['gate', 'wait', 'group', 'call'];

export interface Grant {
  capability: Capability;
  /** Empty when it is whole. */
  scope: string[];
  reachesOut: boolean;
}

export interface Alike {
  steps: string[];
  grants: Grant[];
}

function grantsOf({ permit }: StepPermit): Grant[] {
  return (Object.entries(REACHES_OUT) as [Capability, boolean][]).flatMap(([capability, reachesOut]) => {
    // Each scope lies within the one before it, so the last is what holds. An empty one allows nothing.
    const scope = permit[capability]?.at(-1);
    return permit[capability] && scope?.length !== 0 ? { capability, scope: scope ?? [], reachesOut } : [];
  });
}

/** The actions that run a project's checks or land its work. The card tells of both in its own way. */
const ROUTINE = /^((project|test|fix|iteration)\..*|contract\.verify|git\.merge)$/;

/** Those that may do more than the steps of any run. */
export function unusual(
  permits: StepPermit[],
  steps: Pick<StepView, 'id' | 'kind' | 'title'>[],
): StepPermit[] {
  const isRoutine = ({ kind, title }: (typeof steps)[number]) =>
    kind === 'check' || (kind === 'action' && ROUTINE.test(title));
  // A called workflow may use an id again, and then each of them must be routine.
  const routine = new Set(steps.map(({ id }) => id));
  for (const step of steps) if (!isRoutine(step) && !HAVE_NONE.includes(step.kind)) routine.delete(step.id);
  return permits.filter((it) => !routine.has(it.step) && grantsOf(it).some(({ reachesOut }) => reachesOut));
}

/** Steps with the same permit share a line, and those that may touch nothing have none. */
export function alike(steps: StepPermit[]): Alike[] {
  const lines = new Map<string, Alike>();
  for (const step of steps) {
    const grants = grantsOf(step);
    if (grants.length === 0) continue;
    const key = JSON.stringify(grants);
    const line = lines.get(key) ?? { steps: [], grants };
    lines.set(key, line);
    line.steps.push(step.step);
  }
  return [...lines.values()].map((line) => ({ ...line, steps: [...new Set(line.steps)] }));
}

/** A capability that one step has whole is whole. */
export function together(steps: StepPermit[]): Grant[] {
  const all = steps.flatMap(grantsOf);
  return Object.keys(REACHES_OUT).flatMap((name) => {
    const own = all.filter(({ capability }) => capability === name);
    const isWhole = own.some(({ scope }) => scope.length === 0);
    return own[0] ? { ...own[0], scope: isWhole ? [] : [...new Set(own.flatMap(({ scope }) => scope))] } : [];
  });
}
