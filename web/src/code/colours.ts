// Has one worker colour the passages that are on the screen. Until it answers, or if it fails, they stay plain.

import { useCallback, useSyncExternalStore } from 'react';
import type { Runs } from './grammar';

/** Lines that are coloured together. The colours are kept for as long as the object is. */
export interface Passage {
  lines: string[];
  language: string;
}

/** A longer line is left plain, and is shown a part at a time. */
export const LONG_LINE = 2000;
const PASSAGE_LINES = { usual: 300, most: 1000 };
/** Some text sends a grammar's patterns into a search that never ends. */
const PATIENCE_MS = 10_000;

const coloured = new WeakMap<Passage, Runs[]>();
const watched = new Map<Passage, Set<() => void>>();
let worker: Worker | undefined;
let isBusy = false;

function work(): void {
  const passage = isBusy ? undefined : [...watched.keys()].find((it) => !coloured.has(it));
  if (!passage) return;
  isBusy = true;
  const finish = (runs: Runs[]) => {
    clearTimeout(timer);
    isBusy = false;
    coloured.set(passage, runs);
    watched.get(passage)?.forEach((listener) => listener());
    work();
  };
  const giveUp = () => {
    worker?.terminate();
    worker = undefined;
    finish([]);
  };
  const timer = setTimeout(giveUp, PATIENCE_MS);
  worker ??= new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }: MessageEvent<Runs[]>) => finish(data);
  worker.onerror = (event) => {
    event.preventDefault();
    giveUp();
  };
  const lines = passage.lines.map((line) => (line.length > LONG_LINE ? '' : line));
  worker.postMessage({ lines, language: passage.language });
}

export function useColours(passage: Passage): Runs[] | undefined {
  const subscribe = useCallback(
    (listener: () => void) => {
      if (!passage.language) return () => {};
      const listeners = watched.get(passage) ?? new Set();
      watched.set(passage, listeners.add(listener));
      work();
      return () => {
        listeners.delete(listener);
        if (listeners.size === 0) watched.delete(passage);
      };
    },
    [passage],
  );
  return useSyncExternalStore(subscribe, () => coloured.get(passage));
}

/** Whether `next` should begin a new passage. Between two top-level items, no string or comment is likely to be open. */
export function isFull({ lines }: Passage, next: string): boolean {
  if (lines.length < PASSAGE_LINES.usual) return false;
  return lines.length >= PASSAGE_LINES.most || (lines.at(-1) === '' && /^\S/.test(next));
}
