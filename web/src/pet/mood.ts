// What the pet shows, out of all that is going on at every host.

import type { News } from '../app/news';
import { ownerOf } from '../app/places';
import type { GateView, Overview, RunSummary } from '../protocol/generated';
import type { Pose } from './poses';

/** The most urgent first. */
export type State = 'confirm' | 'input' | 'working' | 'failed' | 'done' | 'idle' | 'offline';

export interface Scene {
  host: string;
  overview: Overview;
}

/** Work that has just ended. */
export interface Ending extends News {
  host: string;
}

export interface Mood {
  state: State;
  pose: Pose;
  /** The run or chat that it is about. */
  source?: { host: string; id: string; text: string; run?: RunSummary };
  /** How many gates, or pieces of work, are in this state. */
  count: number;
}

const CONFIRMS: GateView['kind'][] = ['approval', 'stage', 'confirmation', 'race', 'permission'];

export function isConfirm({ kind, proposal }: GateView): boolean {
  return !!proposal || CONFIRMS.includes(kind);
}

/** `scenes` has the hosts that can be reached. */
export function moodOf(scenes: Scene[], endings: Ending[]): Mood {
  if (scenes.length === 0) return { state: 'offline', pose: 'asleep', count: 0 };

  const gates = scenes.flatMap(({ host, overview }) => overview.gates.map((gate) => ({ host, gate })));
  const first = gates.find(({ gate }) => isConfirm(gate)) ?? gates[0];
  if (first) {
    const source = { host: first.host, id: ownerOf(first.gate), text: first.gate.title };
    const state = isConfirm(first.gate) ? 'confirm' : 'input';
    return { state, pose: state, source, count: gates.length };
  }

  const busy = scenes.flatMap(({ host, overview: { runs, chats } }): NonNullable<Mood['source']>[] => [
    ...runs.flatMap((run) =>
      run.status === 'running' ? [{ host, id: run.id, text: run.task || run.workflow, run }] : [],
    ),
    ...chats.flatMap(({ id, status, title }) => (status === 'running' ? [{ host, id, text: title }] : [])),
  ]);
  if (busy[0]) {
    const { run } = busy[0];
    const isReview = /review/i.test(`${run?.ribbon?.stage} ${run?.step}`);
    return { state: 'working', pose: isReview ? 'review' : 'working', source: busy[0], count: busy.length };
  }

  const ending = endings.findLast(({ what }) => what === 'failed') ?? endings.at(-1);
  if (!ending) return { state: 'idle', pose: 'idle', count: 0 };
  const state = ending.what === 'failed' ? 'failed' : 'done';
  const count = endings.filter(({ what }) => what === ending.what).length;
  return { state, pose: state, source: { host: ending.host, id: ending.about, text: ending.text }, count };
}
