// Follows every host, and remembers what has ended until the person has seen it.

import { useEffect, useMemo, useRef } from 'react';
import { create } from 'zustand';
import { news } from '../app/news';
import { useOtherOverviews } from '../hosts/gates';
import type { Overview } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { currentHost, useHosts } from '../remote/hosts';
import { type Ending, type Mood, moodOf } from './mood';

/** A failure stays until it is opened or dismissed. */
const DONE_MS = 20_000;
const MOST_ENDINGS = 50;

/** Failures outlast the load that takes the page to another host. */
const FAILURES = 'flowsmith.pet-failures.1';

const useEndings = create(() => JSON.parse(sessionStorage.getItem(FAILURES) ?? '[]') as Ending[]);
useEndings.subscribe((all) =>
  sessionStorage.setItem(FAILURES, JSON.stringify(all.filter(({ what }) => what === 'failed'))),
);

function keep(isKept: (ending: Ending) => boolean): void {
  useEndings.setState((all) => all.filter(isKept), true);
}

export function dismiss({ source }: Mood): void {
  keep(({ host, about }) => host !== source?.host || about !== source.id);
}

function note(host: string, before: Overview, after: Overview): void {
  const work = [...after.runs, ...after.chats];
  const isAtWork = (id: string) => work.some((it) => it.id === id && it.status === 'running');
  const ended = news(before, after).filter(({ what }) => what === 'done' || what === 'failed');
  for (const ending of ended.map((it) => ({ ...it, host }))) {
    useEndings.setState((all) => [...all, ending].slice(-MOST_ENDINGS), true);
    if (ending.what === 'done') setTimeout(() => keep((it) => it !== ending), DONE_MS);
  }
  keep((it) => it.host !== host || !isAtWork(it.about));
}

export function useMood(): Mood {
  const [hosts, own, others] = [useHosts((it) => it.hosts), useOverview().data, useOtherOverviews()];
  const scenes = useMemo(
    () =>
      hosts.flatMap(({ key, status }) => {
        const overview = key === currentHost ? own : others[key];
        return overview && status === 'open' ? [{ host: key, overview }] : [];
      }),
    [hosts, own, others],
  );
  const last = useRef(new Map<string, Overview>());
  useEffect(() => {
    for (const { host, overview } of scenes) {
      const before = last.current.get(host);
      if (before && before !== overview) note(host, before, overview);
      last.current.set(host, overview);
    }
  }, [scenes]);
  return moodOf(scenes, useEndings());
}
