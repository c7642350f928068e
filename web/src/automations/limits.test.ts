import { expect, test } from 'vitest';
import { limitsOf } from './limits';

test('an empty field leaves the default, and zero is a limit', () => {
  expect(limitsOf({ turns: ' ', minutes: '１２', usd: '.5', daily_turns: '0', catch_up: '1.5' })).toEqual({
    budget: { turns: null, minutes: 12, usd: 0.5, daily_turns: 0 },
    catch_up_ms: 90_000,
    invalid: [],
  });
});

test('a field that is no number is named, and never passes for no limit', () => {
  const texts = { turns: '2.5', minutes: '-1', usd: '1,50', daily_turns: '99999999999', catch_up: '1h' };
  expect(limitsOf(texts).invalid).toEqual(Object.keys(texts));
});
