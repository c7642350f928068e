// The Appearance pane, with a mirror of the fonts on loopback.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Page } from '@playwright/test';
import { accessible, expect, shoot, test } from './world';

const radio = (page: Page, name: string) => page.getByRole('radio', { name: new RegExp(`^${name}`) });
const token = (page: Page, name: string) =>
  page.evaluate((name) => getComputedStyle(document.documentElement).getPropertyValue(name), name);
const loadedFonts = (page: Page) =>
  page.evaluate(() => [...document.fonts].filter((it) => it.status === 'loaded').map((it) => it.family));

test('a look is chosen, reaches other windows and the first paint, and is reset', async ({
  page,
  context,
  world,
}) => {
  const asked: string[] = [];
  const mirror = createServer(({ url = '' }, response) => {
    asked.push(url);
    const file = /^\/(@fontsource-variable\/fira-code)@5\.3\.0(\/files\/[a-z-]+\.woff2)$/.exec(url);
    response.end(file ? readFileSync(`node_modules/${file[1]}${file[2]}`) : 'Sign in to this network');
  }).listen(0, '127.0.0.1');
  await once(mirror.unref(), 'listening');
  world.env.FLOWSMITH_FONT_MIRROR = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`;
  await world.restart();
  const other = await world.open('/', { theme: 'light' }, await context.newPage());
  await world.open('/settings/appearance');
  const standard = await token(page, '--bg');
  const stored = async () => (await world.call('appearance/get')).appearance;

  await test.step('skin, theme and accent', async () => {
    await radio(page, 'Blueprint').click();
    await radio(page, 'Dark').click();
    await radio(page, 'Amber').click();
    await expect.poll(stored).toMatchObject({ skin: 'blueprint', theme: 'dark', accent: 'amber' });
    await expect(other.getByRole('main')).toHaveCSS('background-color', 'rgb(11, 35, 68)');
    await expect(other.getByRole('main')).toHaveCSS('border-radius', '0px');
    await accessible(page);
    await world.sh('flowsmith appearance set --skin vellum --theme light');
    await expect(radio(page, 'Vellum')).toBeChecked();
    await expect(radio(page, 'Light')).toBeChecked();
  });

  await test.step('fonts and sizes', async () => {
    expect(asked).toEqual([]);
    await page.getByRole('button', { name: 'Font: Inter' }).click();
    await page.getByRole('menuitemradio', { name: 'Nunito' }).click();
    await expect(page.getByRole('alert')).toContainText('is not the file that this release knows');
    await page.getByRole('button', { name: 'Code font: JetBrains Mono' }).click();
    await page.getByRole('menuitemradio', { name: 'Fira Code' }).click();
    await expect.poll(() => loadedFonts(other)).toContain('flowsmith-fira-code');
    await expect.poll(() => token(other, '--font-terminal')).toContain('flowsmith-fira-code');
    expect(asked).toHaveLength(3);

    await page.getByRole('button', { name: 'Font: Inter' }).click();
    await page.getByRole('menuitemradio', { name: 'An installed font' }).click();
    const name = page.getByRole('textbox', { name: 'The font’s name' });
    await name.fill('No Such Grotesk');
    await name.press('Enter');
    await expect(page.getByText('This browser finds no font of that name')).toBeVisible();

    for (let step = 0; step < 3; step++)
      await page.getByRole('slider', { name: 'Size in the chat' }).press('ArrowRight');
    await page.getByRole('slider', { name: 'Size in the app' }).press('ArrowRight');
    await page.getByRole('slider', { name: 'Weight' }).press('End');
    await expect.poll(stored).toMatchObject({ chat_size: 17, app_size: 14, weight: 500 });
    await expect(page.getByRole('group', { name: 'Sample' })).toHaveCSS('font-size', '17px');
    await expect(other.locator('body')).toHaveCSS('font-size', '14px');
    await expect(other.locator('body')).toHaveCSS('font-weight', '500');
    await shoot(page, 'appearance-text');
  });

  await test.step('wallpapers', async () => {
    await radio(page, 'Ridges').click();
    await expect(page.getByRole('group', { name: 'Sample' })).toHaveCSS('background-image', /blob:/);
    await expect(page.locator('body')).not.toHaveCSS('background-image', /blob:/);
    const file = page.locator('input[type=file]');
    await file.setInputFiles({ name: 'a.png', mimeType: 'image/png', buffer: Buffer.from('words') });
    await expect(page.getByText('This is not a picture')).toBeVisible();
    await file.setInputFiles('public/icon-512.png');
    await expect(radio(page, 'Your picture')).toBeChecked();
    await radio(page, 'The whole window').click();
    await expect(other.locator('body')).toHaveCSS('background-image', /blob:/);
    await page.setViewportSize({ width: 390, height: 844 });
    const pane = page.getByRole('main').getByRole('region').first();
    // The sidebars go a moment after the window has shrunk.
    await expect.poll(() => pane.evaluate((it) => it.clientWidth)).toBeGreaterThan(350);
    await accessible(page);
    expect(await pane.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
    await shoot(page, 'appearance-390');
  });

  await test.step('the look is on before the app’s own code runs', async () => {
    await other.route('**/assets/*.js', (route) =>
      route.fulfill({ contentType: 'text/javascript', body: '' }),
    );
    await other.reload();
    await expect(other.locator('#root')).toBeEmpty();
    await expect(other.locator('body')).toHaveCSS('background-color', 'rgb(239, 231, 214)');
  });

  await page.getByRole('button', { name: 'Reset' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Reset' }).click();
  await expect.poll(() => token(page, '--bg')).toBe(standard);
  await expect(radio(page, 'Your picture')).toBeHidden();
  await expect(page.locator('style#look')).toHaveJSProperty('textContent', '');
  expect((await world.call('appearance/get')).fonts.filter((it) => it.is_fetched)).toEqual([]);
});
