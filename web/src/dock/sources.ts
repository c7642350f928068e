// What the live log can follow, and which of it it does.

import type { Overview } from '../protocol/generated';

export interface Source {
  /** Of a run or a chat. */
  id: string;
  kind: 'run' | 'chat';
  title: string;
  workspace: string | null;
  status: Overview['runs' | 'chats'][number]['status'];
  at: number;
}

/** Those that are running come first, then the newest. */
export function sourcesOf({ runs, chats }: Overview): Source[] {
  return [
    ...runs.map(({ id, task, workflow, started_in, status, started_at, ended_at }): Source => {
      const title = task.split('\n')[0] || workflow;
      return { id, kind: 'run', title, workspace: started_in, status, at: ended_at ?? started_at };
    }),
    ...chats.map(({ id, title, workspace, status, updated_at: at }): Source => ({
      id,
      kind: 'chat',
      title,
      workspace,
      status,
      at,
    })),
  ].sort((a, b) => Number(b.status === 'running') - Number(a.status === 'running') || b.at - a.at);
}

/** `page` is the id in the address. `last` is kept while it works, so that two busy ones do not take turns. */
export function follow(sources: Source[], page: string | undefined, last: string | null): Source | undefined {
  const running = sources.filter((it) => it.status === 'running');
  const own = sources.find((it) => it.id === page);
  if (own?.status === 'running' || own?.status === 'waiting') return own;
  const near = running.filter((it) => it.workspace === page);
  const pool = near.length > 0 ? near : running;
  const isLast = (it: Source) => it.id === last;
  return pool.find(isLast) ?? pool[0] ?? own ?? sources.find(isLast) ?? sources[0];
}
