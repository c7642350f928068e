// What the specs of chats and transcripts share.

import type { Locator, Page } from '@playwright/test';
import { expect, type World } from './world';

export const composer = (page: Page): Locator => page.getByRole('textbox', { name: 'Message', exact: true });
export const conversation = (page: Page): Locator => page.getByRole('region', { name: 'Conversation' });

export async function say(page: Page, message: string): Promise<void> {
  await composer(page).fill(message);
  await composer(page).press('Enter');
}

export async function openInPlace(world: World): Promise<string> {
  return (await world.call('workspace/create', { isolation: 'none', folders: [world.repo] })).id;
}

/** Sends a message from outside the page. */
export async function send(world: World, message: string, session?: string): Promise<string> {
  return (await world.call('session/send', { folder: world.repo, message, session, attachments: [] })).id;
}

export async function ended(world: World, session: string): Promise<void> {
  const isOver = async () => (await world.call('session/watch', { session })).turn.ended_at !== null;
  await expect.poll(isOver, { timeout: 120_000, intervals: [50] }).toBe(true);
}

/** Holds the stand-in until the test writes the file `name`. */
export const until = (name: string): { shell: string } => ({
  shell: `until [ -e ${name} ]; do sleep 0.05; done`,
});
