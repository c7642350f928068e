import fc from 'fast-check';
import { expect, test } from 'vitest';
import { interval } from './interval';

test('one success proves little, and a hundred much', () => {
  const rounded = (successes: number, failures: number) =>
    interval(successes, failures).map((it) => Math.round(it * 100));
  expect([rounded(0, 0), rounded(1, 0), rounded(0, 1), rounded(5, 5), rounded(90, 10)]).toEqual([
    [0, 100],
    [21, 100],
    [0, 79],
    [24, 76],
    [83, 94],
  ]);
});

test('it holds the rate, and narrows with more of the same', () => {
  const check = (successes: number, failures: number) => {
    const [[low, high], [lower, higher]] = [
      interval(successes, failures),
      interval(2 * successes, 2 * failures),
    ];
    const rate = successes / (successes + failures);
    return low >= 0 && high <= 1 && low <= rate + 1e-9 && rate <= high + 1e-9 && higher - lower < high - low;
  };
  fc.assert(fc.property(fc.nat(5000), fc.integer({ min: 1, max: 5000 }), check), { seed: 7 });
});
