// How a page looks: to assistive technology, and in a picture.

import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import axe from 'axe-core';

/** A colour half way through a transition would be judged, or pictured, in place of the real one. */
async function settled(page: Page): Promise<void> {
  await page.evaluate(async () => {
    await document.fonts.ready;
    const ending = document
      .getAnimations()
      .filter((it) => it.effect?.getComputedTiming().endTime !== Infinity);
    await Promise.allSettled(ending.filter((it) => it.playState === 'running').map((it) => it.finished));
  });
}

async function graveViolations(page: Page): Promise<string[]> {
  await settled(page);
  await page.evaluate(`if (!window.axe) { ${axe.source} }; undefined`);
  const violations = await page.evaluate<axe.Result[]>(
    `axe.run({ resultTypes: ['violations'] }).then((results) => results.violations)`,
  );
  const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  return grave.flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html}\n${it.failureSummary ?? ''}`));
}

/** Fails on a serious or critical violation. */
export async function accessible(page: Page): Promise<void> {
  let lines = await graveViolations(page);
  // A toast can begin to fade during a scan, so bad contrast is judged again once that has ended.
  if (lines.length > 0 && lines.every((it) => it.startsWith('color-contrast'))) {
    lines = await graveViolations(page);
  }
  expect(lines, 'accessibility violations').toEqual([]);
}

/** Saves `NAME.png` in the folder that FLOWSMITH_SHOTS names, if it is set. */
export async function shoot(page: Page, name: string): Promise<void> {
  const folder = process.env.FLOWSMITH_SHOTS;
  if (!folder) return;
  await settled(page);
  await page.screenshot({ path: join(folder, `${name}.png`) });
}
