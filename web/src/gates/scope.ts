// What an approval is about, and what follows from it.

import type { GateView, ProjectView, RunView, StepView, Verification } from '../protocol/generated';

/** Once a race has a winner, the others' work is out of it. */
function inPlay({ projects, entrants }: RunView): ProjectView[] {
  const winner = entrants.find(({ won }) => won);
  return winner ? projects.filter(({ name }) => winner.projects.includes(name)) : projects;
}

/** A gate in a project's lane is about that project alone. */
export function projectsAt(run: RunView, gate?: GateView): ProjectView[] {
  const own = run.projects.filter(({ name }) => gate?.lane?.split('/').includes(name));
  return own.length > 0 ? own : inPlay(run);
}

/** The run's own label, unless that would speak of another lane's project. */
export function verificationAt(run: RunView, gate?: GateView): Verification {
  const projects = projectsAt(run, gate);
  if (projects.length === inPlay(run).length) return run.verification;
  const statuses = projects.flatMap(({ evidence }) => evidence.map(({ status }) => status));
  if (statuses.includes('failed')) return 'failed';
  if (statuses.includes('stale')) return 'stale';
  return statuses.length === 0 || statuses.includes('pending') ? 'unverified' : 'verified';
}

/** When an approved piece of work merges. A merge that asks again is the gate's own step. */
export function merging(run: RunView, gate: GateView): 'now' | 'later' | 'never' {
  const isMerge = ({ kind, title }: StepView) => kind === 'action' && title === 'git.merge';
  const own = run.steps.findIndex(({ id, lane }) => id === gate.step && lane === gate.lane);
  const gap = run.steps.slice(Math.max(own, 0)).findIndex(isMerge);
  if (gap < 0) return 'never';
  return gap <= 1 && run.steps[own + gap]?.lane === gate.lane ? 'now' : 'later';
}

/** The key of the words that go before the base's name. */
export function landingWords({ landing }: RunView): 'mergesInto' | 'proposedFor' {
  return landing === 'merge' ? 'mergesInto' : 'proposedFor';
}
