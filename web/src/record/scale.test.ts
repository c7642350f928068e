import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scaleOf } from './scale';

test('a count has whole ticks, and a single value still has an axis', () => {
  expect(scaleOf([0, 1, 2]).ticks).toEqual([0, 1, 2]);
  expect(scaleOf([412, 380, 250]).ticks).toEqual([250, 300, 350, 400, 450]);
  expect(scaleOf([0]).ticks).toEqual([0, 1]);
});

test('every value lies within a few ticks', () => {
  const value = fc.tuple(fc.integer(), fc.integer({ min: -12, max: 6 })).map(([n, power]) => n * 10 ** power);
  const holds = fc.property(fc.array(value, { minLength: 1 }), (values) => {
    const { ticks, share } = scaleOf(values);
    expect(ticks.length).toBeLessThanOrEqual(7);
    for (const it of values) expect(Math.abs(share(it) - 0.5)).toBeLessThan(0.5001);
  });
  fc.assert(holds, { seed: 1 });
});
