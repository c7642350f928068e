// A new schedule's limits, from the text of their fields.

import type { ScheduleBudget } from '../protocol/generated';

export const LIMITS = ['turns', 'minutes', 'usd', 'daily_turns', 'catch_up'] as const;
export type Limit = (typeof LIMITS)[number];

export interface Limits {
  budget: ScheduleBudget;
  catch_up_ms: number | null;
  /** The fields that hold no number of their kind. Each would otherwise pass for no limit at all. */
  invalid: Limit[];
}

export function limitsOf(texts: Partial<Record<Limit, string>>): Limits {
  const invalid: Limit[] = [];
  const [turns = null, minutes = null, usd = null, daily_turns = null, catch_up = null] = LIMITS.map(
    (name) => {
      // An input method gives full-width digits.
      const text = texts[name]?.normalize('NFKC').trim();
      if (!text) return null;
      if ((name.endsWith('turns') ? /^\d{1,9}$/ : /^(\d{1,9}(\.\d*)?|\.\d+)$/).test(text))
        return Number(text);
      invalid.push(name);
      return null;
    },
  );
  const catch_up_ms = catch_up === null ? null : Math.round(catch_up * 60_000);
  return { budget: { turns, minutes, usd, daily_turns }, catch_up_ms, invalid };
}
