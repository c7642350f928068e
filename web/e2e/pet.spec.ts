// The pet's page: its states, gates answered from it at two hosts, a sprite pack's frames, and its pane.

import type { Page } from '@playwright/test';
import { listen, pairDaemon, test } from './remote';
import { accessible, expect, shoot } from './world';

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const writes = (text: string) => ({ write: { path: 'a.txt', text } });

test.use({ viewport: { width: 420, height: 720 } });

async function poses(page: Page, pose: string, name = pose): Promise<void> {
  await expect(page.locator('[data-pose]')).toHaveAttribute('data-pose', pose);
  await shoot(page, name);
}

test('it shows each state, and answers the gates of two hosts', async ({ world, other, page, context }) => {
  world.agent([
    { when: 'Think', do: ['hang'] },
    { when: 'Crash', do: [{ exit: 1 }] },
    { do: [writes('new\n')] },
  ]);
  other.agent([{ do: [writes('BROKEN\n')] }]);
  await world.open('/pet.html');
  await button(page, 'Show the pet').click();
  await page.mouse.move(0, 0);
  await poses(page, 'idle');

  const chat = await world.call('session/send', { folder: world.repo, message: 'Think about paging' });
  await expect(button(page, /^Working\s*Think about paging/)).toBeVisible();
  await poses(page, 'working');

  await test.step('a gate goes before work, and an approval is for what was shown', async () => {
    const run = await world.call('run/start', { folder: world.repo, task: 'Renew the greeting' });
    await expect(page.getByRole('article')).toContainText('Verified');
    await button(page, 'Approve and merge').click({ trial: true });
    await poses(page, 'confirm');
    await accessible(page);
    await button(page, 'Later').click();
    await button(page, /^Needs approval/).click();
    await button(page, 'Approve and merge').click({ trial: true });
    await world.call('session/interrupt', { session: chat.id });
    world.write(`${run.worktrees[0]?.path}/a.txt`, 'edited\n');
    await button(page, 'Approve and merge').click();
    await expect(page.getByText('Not approved: the work has changed')).toBeVisible();
    expect(await world.sh('cat a.txt')).toBe('old');
    await page.reload();
    await button(page, 'Approve and merge').click();
    await poses(page, 'done');
    expect(await world.sh('cat a.txt')).toBe('edited');
  });

  await test.step('a failure goes before a success, and a click opens it', async () => {
    const { id } = await world.call('session/send', { folder: world.repo, message: 'Crash now' });
    await poses(page, 'failed');
    const [cockpit] = await Promise.all([
      context.waitForEvent('page'),
      button(page, 'Clink: Failed').click(),
    ]);
    await expect(cockpit).toHaveURL(new RegExp(`/s/${id}`));
    await cockpit.close();
    await expect(button(page, 'Clink: Failed')).toBeHidden();
  });

  await test.step('failed work at another host takes a second, deliberate click', async () => {
    await listen(other);
    await pairDaemon(world, other, 'gates');
    await other.call('run/start', { folder: other.repo, task: 'Break it', args: { rounds: '1' } });
    await expect(page.getByRole('article')).toContainText('studio');
    await button(page, 'Approve anyway').dblclick();
    await expect(page.getByRole('dialog')).toContainText('sh test.sh');
    await shoot(page, 'anyway');
    expect(await other.sh('cat a.txt')).toBe('old');
    await page.getByRole('dialog').getByRole('button', { name: 'Approve anyway' }).click();
    await expect.poll(() => other.sh('cat a.txt')).toBe('BROKEN');
    expect(await page.evaluate(() => localStorage.getItem('flowsmith.host.1'))).toBeNull();
  });

  await test.step('a question, and then a review, at its own host again', async () => {
    const steps = '[{id: where, gate: {question: "Which region?"}}, {id: review, agent: Think it over}]';
    world.write(`${world.home}/workflows/asks.yaml`, `steps: ${steps}`);
    await world.call('run/start', { folder: world.repo, task: 'Ship it', workflow: 'asks' });
    await page.getByRole('textbox').click();
    await poses(page, 'input');
    await page.keyboard.type('north');
    await button(page, 'Answer').click();
    await poses(page, 'review');
  });

  await world.stop();
  await poses(page, 'asleep');
});

test('a sprite pack plays its own frames, looks, runs, and rests when it must', async ({ world, page }) => {
  const name = '<img src=x> 小锤';
  await page.setViewportSize({ width: 1440, height: 900 });
  await world.open('/settings/pet');
  // Each cell's colour tells its row and column. The first row has three frames.
  const sheet = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 1536, height: 2288 });
    const context = canvas.getContext('2d')!;
    for (let cell = 0; cell < 88; cell = cell === 2 ? 8 : cell + 1) {
      const [row, column] = [Math.floor(cell / 8), cell % 8];
      context.fillStyle = `rgb(${row * 20} ${column * 30} 200)`;
      context.fillRect(column * 192 + 16, row * 208 + 16, 160, 176);
    }
    return canvas.toDataURL().split(',')[1];
  });
  world.write('../shop/tongs/sheet.png', Buffer.from(sheet, 'base64'));
  world.write('../shop/tongs/pet.json', JSON.stringify({ displayName: name, spritesheetPath: 'sheet.png' }));

  await page
    .locator('[type=file]')
    .setInputFiles({ name: 'a.png', mimeType: 'image/png', buffer: Buffer.from('text') });
  await expect(page.getByRole('alert')).toContainText('a.png: it is not a PNG');
  await page.locator('[type=file]').setInputFiles('public/icon-192.png');
  await expect(page.getByRole('listitem', { name: 'icon-192' })).toContainText('Chosen');
  const catalogues = page.getByRole('group', { name: 'Catalogues', exact: true }).getByRole('textbox');
  await catalogues.fill(`${world.root}/shop`);
  await catalogues.press('Enter');
  await expect(catalogues).toHaveValue('');
  await button(page, 'Browse').click();
  await page.getByRole('listitem', { name }).getByRole('button', { name: 'Add' }).click();
  await expect(page.getByRole('listitem', { name }).first()).toContainText('Chosen');
  await accessible(page);
  const [popUp] = await Promise.all([page.waitForEvent('popup'), page.getByRole('switch').click()]);
  await expect(button(popUp, `${name}: Resting`)).toBeVisible();
  await shoot(page, 'pane');
  await Promise.all([popUp.waitForEvent('close'), world.sh('flowsmith pet off')]);

  await world.call('pet/set', { shown: true });
  await page.clock.install();
  await page.goto(`${world.url}/pet.html`);
  await poses(page, 'idle', 'sprite');
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 5000);
  const box = (await page.locator('[data-pose]').boundingBox())!;
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const cell = async () =>
    page.evaluate(
      async (bytes) => {
        const context = new OffscreenCanvas(1, 1).getContext('2d')!;
        context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
        const [red, green] = context.getImageData(0, 0, 1, 1).data;
        return `${Math.round(red / 20)}.${Math.round(green / 30)}`;
      },
      [...(await page.screenshot({ clip: { x, y, width: 1, height: 1 } }))],
    );
  const played = async () => {
    const seen = new Set<string>();
    for (let frame = 0; frame < 5; frame++) seen.add(await page.clock.runFor(280).then(cell));
    return [...seen].sort();
  };
  expect(await played()).toEqual(['0.0', '0.1', '0.2']);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await expect.poll(cell).toBe('0.0');
  expect(await played()).toEqual(['0.0']);

  await page.mouse.move(x - 200, y);
  await expect.poll(cell).toBe('10.4');
  await page.mouse.move(x, y);
  await expect.poll(cell).toBe('4.0');
  await page.mouse.down();
  await page.mouse.move(x - 30, y);
  await expect.poll(cell).toBe('2.0');
  await page.mouse.move(x + 10, y);
  await expect.poll(cell).toBe('1.0');
  await page.mouse.up();

  await page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true });
    document.dispatchEvent(new Event('visibilitychange'));
  });
  await expect(page.locator('[data-pose]')).toHaveCount(0);
});
