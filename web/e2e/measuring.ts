// What the cockpit's benchmarks share. Each prints rows of the table in docs/benchmarks.md, which has the method.

import type { Page } from '@playwright/test';

export const median = (all: number[]): number => all.toSorted((a, b) => a - b)[all.length >> 1];

export function report(what: string, ours: number, [baseline, theirs]: [string, number], unit: string): void {
  const figure = (value: number) => `${value.toFixed(['ms', 'MB'].includes(unit) ? 1 : 0)} ${unit}`;
  console.log(
    `\n| ${what} | ${figure(ours)} | ${figure(theirs)}, ${baseline} | ${(ours / theirs).toFixed(2)} |`,
  );
}

/** The milliseconds of the longest task on the page's main thread, in Chromium's own trace of `work`. */
export async function longestTaskOf(page: Page, work: () => Promise<void>): Promise<number> {
  const cdp = await page.context().newCDPSession(page);
  const events: { name: string; tid: number; dur?: number; args?: { name?: string } }[] = [];
  cdp.on('Tracing.dataCollected', ({ value }) => events.push(...(value as unknown as typeof events)));
  await cdp.send('Tracing.start', { categories: 'disabled-by-default-devtools.timeline' });
  await work();
  await Promise.all([
    new Promise((resolve) => cdp.once('Tracing.tracingComplete', resolve)),
    cdp.send('Tracing.end'),
  ]);
  await cdp.detach();
  const main = new Set(events.filter((it) => it.args?.name === 'CrRendererMain').map((it) => it.tid));
  const tasks = events.filter((it) => it.name === 'RunTask' && main.has(it.tid));
  return tasks.reduce((most, it) => Math.max(most, it.dur ?? 0), 0) / 1000;
}
