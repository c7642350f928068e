// A place's changes. Git is asked again when the person comes back, or when work there has moved; never by the clock.

import type { UseQueryResult } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import type { Overview, PlaceId, ProjectChanges } from '../protocol/generated';
import { queries, useCall } from '../protocol/queries';
import { useOverview, useRun } from '../protocol/watches';
import { TERMINAL_RESTED } from '../state/focus';

const REST_MS = 2000;
/** The places that were just looked at, and whether another look is wanted. */
const resting = new Map<PlaceId, boolean>();

async function lookAgain(of: PlaceId): Promise<void> {
  if (resting.has(of)) return void resting.set(of, true);
  // Every user of the hook hears the same news in one task, and one look serves them all.
  resting.set(of, false);
  await Promise.resolve();
  resting.set(of, false);
  await queries.invalidateQueries({ predicate: ({ queryKey }) => isAbout(of, queryKey) });
  setTimeout(() => {
    const isWanted = resting.get(of);
    resting.delete(of);
    if (isWanted) void lookAgain(of);
  }, REST_MS);
}

/** What is read from a tree never changes. */
function isAbout(of: PlaceId, [method, params]: readonly unknown[]): boolean {
  const asked = params as { of?: PlaceId; tree?: string } | undefined;
  return /^(change|file)\//.test(String(method)) && asked?.of === of && !asked.tree;
}

/** It differs whenever something that could edit the files of a workspace or chat has happened. */
function pulse(of: PlaceId, { workspaces, chats, runs, gates }: Overview): string {
  const id = chats.find((chat) => chat.id === of)?.workspace ?? of;
  const workspace = workspaces.find((it) => it.id === id);
  const here = chats.filter((chat) => chat.id === of || chat.workspace === id);
  const isNear = (repo: string) => workspace?.projects.some((project) => project.repo === repo);
  return JSON.stringify([
    workspace && [workspace.preparing, workspace.actions, workspace.projects.length],
    here.map((chat) => [chat.status, chat.turns, chat.updated_at]),
    gates.filter((gate) => here.some((chat) => chat.id === gate.session)).map((gate) => gate.id),
    runs.filter((run) => run.started_in === id).map((run) => [run.status, run.step, run.work]),
    // A merge from elsewhere moves the base.
    runs.filter((run) => run.work === 'merged' && run.repos.some(isNear)).map((run) => run.id),
  ]);
}

export function useChanges(of: PlaceId): UseQueryResult<ProjectChanges[]> {
  const isRun = of.startsWith('r');
  const overview = useOverview().data;
  const run = useRun(isRun ? of : null).data;
  const news = isRun ? run?.seq : overview && pulse(of, overview);
  const heard = useRef({ of, news });
  useEffect(() => {
    const last = heard.current;
    heard.current = { of, news };
    if (last.of === of && last.news !== undefined && last.news !== news) void lookAgain(of);
  }, [of, news]);
  useEffect(() => {
    const look = () => void lookAgain(of);
    const events = ['focus', TERMINAL_RESTED];
    events.forEach((event) => addEventListener(event, look));
    return () => events.forEach((event) => removeEventListener(event, look));
  }, [of]);
  return useCall('change/list', { of });
}
