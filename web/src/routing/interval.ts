// How far a rate from few tasks can be trusted.

/** For 95% confidence. */
const Z = 1.96;

/** Wilson's interval around a rate of success. With nothing judged, it is everything from 0 to 1. */
export function interval(successes: number, failures: number): [low: number, high: number] {
  const judged = successes + failures;
  if (judged === 0) return [0, 1];
  const middle = successes + Z ** 2 / 2;
  const reach = Z * Math.sqrt((successes * failures) / judged + Z ** 2 / 4);
  const whole = judged + Z ** 2;
  return [Math.max((middle - reach) / whole, 0), Math.min((middle + reach) / whole, 1)];
}
