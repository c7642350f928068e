// Sums of what agents used.

import type { Spending, Usage } from '../protocol/generated';

export function total(spendings: Spending[]): Usage {
  const sum: Usage = { input_tokens: 0, cached_tokens: 0, output_tokens: 0, usd: null };
  for (const { usage } of spendings) {
    sum.input_tokens += usage.input_tokens;
    sum.cached_tokens += usage.cached_tokens;
    sum.output_tokens += usage.output_tokens;
    if (usage.usd !== null) sum.usd = (sum.usd ?? 0) + usage.usd;
  }
  return sum;
}

/** When the person's day began, `back` days before the one that holds `at`. */
export function midnight(at: number, back = 0): number {
  const day = new Date(at);
  return new Date(day.getFullYear(), day.getMonth(), day.getDate() - back).getTime();
}
