// What the daemon's way of serving does in a real browser, and that the real agents work in a world.

import { expect, test } from './world';

test('a signed-in page outlives a killed daemon, and is welcomed again', async ({ page, world }) => {
  await world.open();
  // The page's last part loads on demand. Without it, the page would load itself anew too early.
  await expect(page.getByText('Distil lessons automatically')).toBeVisible();
  expect(await page.context().cookies()).toEqual([]);
  const { url } = world;
  await world.kill();

  // A popover, a dialog and a page, none of whose code has been fetched.
  const needs = 'This part needs the connection';
  for (const name of [/^Hosts:/, /^Choose a/]) {
    await page.getByRole('button', { name }).first().click();
    await expect(page.getByRole('dialog')).toContainText(needs);
    await page.keyboard.press('Escape');
    await expect(page.getByRole('dialog')).toBeHidden();
  }
  await page.getByRole('link', { name: /^Library/ }).click();
  await expect(page.getByRole('main')).toContainText(needs);
  await world.start();
  expect(world.url).toBe(url);
  await expect(page.getByRole('group', { name: 'standard', exact: true })).toBeVisible();

  const frames: string[] = [];
  page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => frames.push(String(payload))));
  await page.goto(url);
  await expect.poll(() => frames.join()).toContain('"role":"person"');
});

test('a page of another origin cannot open the socket', async ({ page, world }) => {
  const connect = async (from: string) => {
    await page.goto(from);
    return page.evaluate(
      (address) =>
        new Promise((resolve) => {
          const socket = new WebSocket(address);
          socket.onopen = socket.onerror = (event) => {
            resolve(event.type);
          };
        }),
      `${world.url.replace('http', 'ws')}/rpc`,
    );
  };
  expect(await connect(`${world.env.ANTHROPIC_BASE_URL ?? ''}/control`)).toBe('error');
  expect(await connect(`${world.url}/assets/`)).toBe('open');
});

test.describe('with the real agents', () => {
  test.use({ agents: ['claude', 'codex'] });

  for (const agent of ['claude', 'codex']) {
    test(`${agent} follows the model's script`, async ({ world }) => {
      await world.model.on('Greet', [{ shell: { command: 'echo hello > b.txt' } }, { say: 'Greeted.' }]);
      expect(await world.sh(`flowsmith chat --agent ${agent} --tier full-access Greet`)).toContain(
        'Greeted.',
      );
      expect(await world.sh('cat b.txt')).toBe('hello');
      expect((await world.model.requests()).at(-1)?.agent).toBe(agent);
    });
  }
});
