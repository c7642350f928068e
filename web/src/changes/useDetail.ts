// Spreads the work of a jump, which fills the whole screen with new rows at once, over several tasks.

import { useDeferredValue, useState } from 'react';

/** About as many lines as a turn of the wheel brings in. */
const BUDGET = 24;
let spent = 0;

function afford(cost: number): boolean {
  if (spent === 0) setTimeout(() => (spent = 0));
  return (spent += cost) <= BUDGET;
}

/** Whether a row shows its costly parts yet. The first rows of a task do at once, and the rest soon after. A line costs 1. */
export function useDetail(cost: number): boolean {
  const [isAffordable] = useState(() => afford(cost));
  return useDeferredValue(true, isAffordable);
}
