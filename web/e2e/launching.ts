// What the specs of the launch card, reviews and races share.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import type { Turn } from './standIn';
import { accessible, expect, shoot, type World } from './world';

export const PHONE = { width: 390, height: 844 };

/** Once nothing is loading, the page is accessible and no wider than its window. */
export async function look(page: Page, name: string): Promise<void> {
  await expect(page.getByRole('status', { name: /Loading|加载中/ })).toHaveCount(0);
  await shoot(page, name);
  await accessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
}

/** Adds another stand-in, whose prompts join those of the first. */
export function addAgent(world: World, id: string, turns: Turn[]): void {
  const [config, script] = [join(world.home, 'config.yaml'), join(world.root, `${id}.json`)];
  world.write(script, JSON.stringify({ record: 'prompts.jsonl', turns }));
  const agent = {
    command: [join(world.root, 'bin/flowsmith'), 'scripted-agent', script],
    state: [world.root],
  };
  world.write(
    config,
    readFileSync(config, 'utf8').replace('agents: {', () => `agents: {"${id}": ${JSON.stringify(agent)}, `),
  );
}
