// What is worth telling a person who is away: the difference between two overviews.

import type { GateKind, Overview } from '../protocol/generated';

export interface News {
  /** The same in every tab, so that the system shows it once. */
  tag: string;
  what: GateKind | 'done' | 'failed';
  /** The id of the run or chat. */
  about: string;
  text: string;
}

export function news(before: Overview, after: Overview): News[] {
  const wasOpen = new Set(before.gates.map((gate) => gate.id));
  const found = after.gates
    .filter((gate) => !wasOpen.has(gate.id))
    .map(({ id, kind, run, session, title }): News => {
      const task = kind === 'approval' && after.runs.find((it) => it.id === run)?.task;
      return { tag: id, what: kind, about: run ?? session ?? '', text: task || title };
    });
  const workOf = ({ runs, chats }: Overview) => [
    ...runs.map(({ id, status, task, workflow, ended_at }) => ({
      id,
      status,
      text: task || workflow,
      tag: `${id} ${ended_at}`,
    })),
    ...chats.map(({ id, status, title, turns }) => ({ id, status, text: title, tag: `${id} ${turns}` })),
  ];
  const wasAtWork = new Set(
    workOf(before)
      .filter(({ status }) => status === 'running' || status === 'waiting')
      .map(({ id }) => id),
  );
  for (const { id, status, text, tag } of workOf(after)) {
    if (wasAtWork.has(id) && (status === 'done' || status === 'failed'))
      found.push({ tag, what: status, about: id, text });
  }
  return found;
}
