// How Clink holds itself in each frame of each pose. A pose's first frame must say it all, as it may be the only one shown.

import type { Pose } from './poses';

export interface Stance {
  /** Upwards, in the drawing's units. */
  lift: number;
  /** Above 0 it is wider and lower. */
  squash: number;
  /** Degrees, clockwise. */
  lean: number;
  /** Each arm's angle, clockwise from pointing right. The right hand holds the tool. */
  left: number;
  right: number;
  /** How far the feet are out of step. */
  stride: number;
  eyes: 'open' | 'shut' | 'glad' | 'sad' | 'goggles';
  look: [x: number, y: number];
  mouth: 'smile' | 'open' | 'round' | 'frown' | 'set';
  tool: 'hammer' | 'lens' | 'none';
  prop: 'none' | 'anvil' | 'scroll' | 'ask' | 'alert' | 'stars' | 'smoke' | 'sleep' | 'dust';
  /** A flame that has burnt low. */
  isDim: boolean;
}

const REST: Stance = {
  lift: 0,
  squash: 0,
  lean: 0,
  left: 125,
  right: 20,
  stride: 0,
  eyes: 'open',
  look: [0, 0],
  mouth: 'smile',
  tool: 'hammer',
  prop: 'none',
  isDim: false,
};

export function stanceOf(pose: Pose, frame: number): Stance {
  const of = (...values: number[]) => values[frame % values.length] ?? 0;
  const eyes = frame % 14 === 11 ? 'shut' : 'open';
  const breath = of(0, 0.012, 0.024, 0.012);
  const running: Partial<Stance> = {
    lift: of(7, 3, 0, 3),
    lean: 11,
    stride: of(13, 0, -13, 0),
    left: of(170, 140, 110, 140),
    right: of(-14, -6, 2, -6),
    look: [1, 0],
    mouth: 'open',
    prop: 'dust',
  };
  const changes: Record<Pose, Partial<Stance>> = {
    idle: { squash: breath, eyes },
    asleep: {
      squash: 0.1 + breath * 2,
      eyes: 'shut',
      mouth: 'round',
      right: 60,
      tool: 'none',
      prop: 'sleep',
      isDim: true,
    },
    right: running,
    left: running,
    wave: { left: of(225, 205, 185, 205), lean: 3, eyes: 'glad', mouth: 'open' },
    done: {
      lift: of(16, 20, 14, 0, 0, 0, 0, 8),
      squash: of(-0.04, 0, -0.02, 0.1, 0.03, 0, 0.12, -0.06),
      left: of(225, 235, 220, 170, 150, 150, 140, 200),
      right: of(0, -4, 4, 15, 20, 20, 25, 0),
      eyes: 'glad',
      mouth: 'open',
      prop: 'stars',
    },
    failed: {
      squash: 0.13 + breath,
      lean: of(-2, -2, 0, 2, 2, 0),
      left: 105,
      right: 75,
      eyes: 'sad',
      look: [0, 0.6],
      mouth: 'frown',
      tool: 'none',
      prop: 'smoke',
      isDim: true,
    },
    confirm: {
      lift: of(0, 3, 5, 3, 0, 0, 0, 0),
      left: of(232, 215, 200, 215),
      right: 55,
      tool: 'none',
      eyes,
      mouth: 'open',
      prop: 'alert',
    },
    input: {
      lean: of(-7, -8, -9, -8),
      left: 60,
      right: 50,
      tool: 'none',
      eyes,
      look: [0.6, -0.7],
      mouth: 'round',
      prop: 'ask',
    },
    working: {
      right: of(14, 4, -14, -30, -36, -10),
      lean: of(3, 2, 0, -3, -4, 0),
      squash: of(0.05, 0.02, 0, -0.02, -0.03, 0),
      eyes: 'goggles',
      mouth: 'set',
      prop: 'anvil',
    },
    review: {
      right: of(-5, -1, 3, 7, 11, 7, 3, -1),
      lean: 3,
      eyes,
      look: [1, of(0, 0.2, 0.4, 0.6, 0.8, 0.6, 0.4, 0.2)],
      mouth: 'set',
      tool: 'lens',
      prop: 'scroll',
    },
  };
  return { ...REST, ...changes[pose] };
}
