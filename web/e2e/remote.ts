// What the specs of hosts and phones share: a second machine, and ways to let devices in.

import type { Page } from '@playwright/test';
import type { HostView, Invitation, Rights } from '../src/protocol/generated';
import { test as base, expect, holdWorld, type Preferences, type World } from './world';

export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

/** Turns the direct route on, at a free port of loopback. Gives the address of the phone's page there. */
export async function listen(host: World, name = 'studio'): Promise<string> {
  const { settings } = await host.call('remote/get');
  const view = await host.call('remote/set', {
    settings: { ...settings, name, lan: true, port: 0, addresses: ['127.0.0.1'] },
  });
  return `http://127.0.0.1:${String(view.settings.port)}`;
}

export function invite(host: World, rights: Rights = 'full'): Promise<Invitation> {
  return host.call('device/invite', { rights });
}

/** Pairs one daemon with another that listens. */
export async function pairDaemon(device: World, host: World, rights?: Rights): Promise<HostView> {
  return device.call('host/add', { code: (await invite(host, rights)).code });
}

/** Opens a code's link in the app at `app`, and agrees to pair. It does not wait for the outcome. */
export async function followCode(
  page: Page,
  app: string,
  code: string,
  preferences?: Preferences,
): Promise<void> {
  if (preferences) {
    const stored = JSON.stringify({ state: { language: 'en', theme: 'light', ...preferences }, version: 1 });
    await page.addInitScript((stored) => {
      localStorage['flowsmith.preferences'] ??= stored;
    }, stored);
  }
  await page.goto(`${app}/#${code.slice(code.indexOf('pair?'))}`);
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^(Pair|配对)$/ })
    .click();
}

/** Pairs the page as a phone of a host that listens at `app`, and returns once it shows that host. */
export async function pairPhone(page: Page, host: World, app: string, rights?: Rights): Promise<void> {
  await followCode(page, app, (await invite(host, rights)).code);
  await expect(page.getByRole('link', { name: /^Chats/ })).toBeVisible();
}

/** `other` is a second machine, like `world` and with a repository `api` of its own. */
export const test = base.extend<{ other: World }>({
  other: async ({ page }, provide) => {
    const { world, end } = await holdWorld(page);
    try {
      await Promise.all([world.makeRepo('api'), world.start()]);
      await provide(world);
    } finally {
      await end();
    }
  },
});
