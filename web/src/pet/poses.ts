// The poses that any pet can take, and the one clock that moves them.

import { useEffect, useState, useSyncExternalStore } from 'react';

/** Each pose's row in a sprite sheet, and the milliseconds that a frame lasts. */
export const POSES = {
  idle: [0, 280],
  asleep: [0, 700],
  right: [1, 110],
  left: [2, 110],
  wave: [3, 160],
  done: [4, 140],
  failed: [5, 240],
  confirm: [6, 180],
  input: [6, 220],
  working: [7, 130],
  review: [8, 220],
} as const;

export type Pose = keyof typeof POSES;

/** There are this many directions to look in: 0 is up, and they go clockwise. */
export const GAZES = 16;

export function gazeAt(x: number, y: number): number {
  return (Math.round((Math.atan2(x, -y) / (2 * Math.PI)) * GAZES) + GAZES) % GAZES;
}

const calm = matchMedia('(prefers-reduced-motion: reduce)');

function subscribe(changed: () => void): () => void {
  calm.addEventListener('change', changed);
  document.addEventListener('visibilitychange', changed);
  return () => {
    calm.removeEventListener('change', changed);
    document.removeEventListener('visibilitychange', changed);
  };
}

export function useVisible(): boolean {
  return useSyncExternalStore(subscribe, () => !document.hidden);
}

/** Whether anything may move. */
export function useMotion(): boolean {
  return useSyncExternalStore(subscribe, () => !calm.matches && !document.hidden);
}

/** Counts from 0 at each new pose. It stays at 0, with no timer, unless `moves`. */
export function useFrame(pose: Pose, moves: boolean): number {
  const [at, setAt] = useState({ pose, frame: 0 });
  useEffect(() => {
    if (!moves) return;
    let frame = 0;
    const timer = setInterval(() => setAt({ pose, frame: ++frame }), POSES[pose][1]);
    return () => clearInterval(timer);
  }, [pose, moves]);
  return moves && at.pose === pose ? at.frame : 0;
}
