// The vertical axis of a plot: round figures that span its values.

export interface Scale {
  ticks: number[];
  /** How far up a value is, from 0 to 1. */
  share: (value: number) => number;
}

const STEPS = 4;

export function scaleOf(values: number[]): Scale {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || Math.abs(most) || 1) / STEPS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const round = ([1, 2, 5].find((it) => it * power >= rough) ?? 10) * power;
  const step = values.every(Number.isInteger) ? Math.max(round, 1) : round;
  const first = Math.floor(least / step);
  const count = Math.max(Math.ceil(most / step) - first, 1);
  return {
    ticks: Array.from({ length: count + 1 }, (_, index) => (first + index) * step),
    share: (value) => (value / step - first) / count,
  };
}
