// The dock: terminals over a real PTY, and the live log.

import type { Page } from '@playwright/test';
import { accessible, expect, shoot, test, type World } from './world';

const dockOf = (page: Page) => page.getByRole('region', { name: /Terminal and live log|终端与实时日志/ });
const screenOf = (page: Page) => dockOf(page).locator('.xterm-rows');
const inputOf = (page: Page) => page.getByRole('textbox', { name: /Terminal input|终端输入/ });

async function enter(page: Page, line: string): Promise<void> {
  await expect(inputOf(page)).toBeFocused();
  // xterm takes inserted text only after it has seen a key come up, which a shortcut may have done elsewhere.
  await page.keyboard.press('Shift');
  await page.keyboard.insertText(line);
  await page.keyboard.press('Enter');
}

async function openWorkspace(world: World): Promise<string> {
  return (await world.call('workspace/create', { isolation: 'none', folders: [world.repo] })).id;
}

test('a terminal takes typing, follows its size, and outlives a reload but not the daemon', async ({
  page,
  world,
  context,
}) => {
  await world.open(`/w/${await openWorkspace(world)}`);
  const [dock, screen] = [dockOf(page), screenOf(page)];
  await expect(page.getByRole('heading', { name: 'api', level: 1 })).toBeVisible();
  await page.keyboard.press('Control+Backquote');
  await expect(inputOf(page)).toBeFocused();
  await page.keyboard.type('echo in-$(basename "$PWD")-$((6*7))\n');
  await expect(screen).toContainText('in-api-42');

  await test.step('Chinese from an input method, and a paste', async () => {
    const cdp = await context.newCDPSession(page);
    await page.keyboard.type('printf "<%s>\\n" ');
    await cdp.send('Input.imeSetComposition', { text: 'nihao', selectionStart: 5, selectionEnd: 5 });
    await cdp.send('Input.insertText', { text: '你好' });
    await expect(screen).toContainText('你好');
    await context.grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.evaluate(() => navigator.clipboard.writeText(' pasted'));
    await page.keyboard.press('Control+Shift+V');
    await expect(screen).toContainText('pasted');
    await page.keyboard.press('Enter');
    await expect(screen).toContainText('<你好><pasted>');
  });

  await test.step('control keys reach the program, and the palette has a key of its own', async () => {
    await enter(
      page,
      'stty raw -echo; echo ready-$((1+1)); keys=$(head -c5); stty sane; echo "$keys" | cat -A',
    );
    await expect(screen).toContainText('ready-2');
    for (const key of ['Control+b', 'Control+j', 'Control+k', 'Control+i', 'Escape'])
      await page.keyboard.press(key);
    await expect(screen).toContainText('^B$^K^I^[$');
    await page.keyboard.press('Control+Shift+K');
    await expect(page.getByRole('dialog')).toBeVisible();
    await page.keyboard.press('Escape');
  });

  await test.step('the program is told the size', async () => {
    const columns = async (name: string) => {
      await enter(page, `echo ${name}=$(stty size | cut -d" " -f2).`);
      const said = new RegExp(`${name}=(\\d+)\\.`);
      await expect(screen).toContainText(said);
      return Number(said.exec(await screen.innerText())?.[1]);
    };
    const wide = await columns('wide');
    await page.setViewportSize({ width: 1000, height: 900 });
    let tries = 0;
    await expect.poll(() => columns(`narrow${++tries}`)).toBeLessThan(wide - 40);
    await page.setViewportSize({ width: 1440, height: 900 });
    await expect.poll(() => columns(`again${++tries}`)).toBe(wide);
  });

  await test.step('a link opens, and the colours follow the theme', async () => {
    await enter(
      page,
      `clear; for n in 31 32 33 34 35 36 37 90 93 97 30 41 42; do printf "\\033[$n""m colour $n \\033[0m"; done; echo; echo ${world.url}/assets/`,
    );
    const link = screen.getByText(`${world.url}/assets/`).last();
    await expect(screen).toContainText('colour 42');
    await link.hover({ force: true, position: { x: 20, y: 6 } });
    await expect(dock.locator('.xterm-cursor-pointer')).toBeVisible();
    const [popup] = await Promise.all([
      context.waitForEvent('page'),
      page.mouse.down().then(() => page.mouse.up()),
    ]);
    await popup.close();
    await accessible(page);
    await shoot(page, 'terminal-light');
    const light = await screen.evaluate((it) => getComputedStyle(it).color);
    await page.emulateMedia({ colorScheme: 'dark' });
    await expect(screen).not.toHaveCSS('color', light);
    await accessible(page);
    await shoot(page, 'terminal-dark');
  });

  await test.step('a question is answered once, and not again when a reload replays it', async () => {
    await enter(
      page,
      `stty raw -echo; printf '\\033[c'; said=$(head -c7 | tr -d '\\033'); stty sane; echo "said $said"; read line; echo "line=<$line>"`,
    );
    await expect(screen).toContainText('said [?1;2c');
    await page.reload();
    await expect(screen).toContainText('said [?1;2c');
    await screen.click({ force: true });
    await enter(page, 'mine');
    await expect(screen).toContainText('line=<mine>');
    expect(await world.call('terminal/list')).toHaveLength(1);
  });

  await test.step('a flood is followed to its end, although the dock is hidden and comes back smaller', async () => {
    await enter(page, 'seq 200000; echo end-$((2+2))');
    await page.keyboard.press('Control+Backquote');
    await expect(dock).toBeHidden();
    await page.setViewportSize({ width: 1440, height: 280 });
    await page.keyboard.press('Control+Backquote');
    await expect(screen).toContainText('200000end-4');
    await page.setViewportSize({ width: 1440, height: 900 });
  });

  await test.step('a second one ends and is closed', async () => {
    const tabs = dock.getByRole('group', { name: 'Terminals' });
    await dock.getByRole('button', { name: 'New terminal' }).click();
    await expect(screen).not.toContainText('end-4');
    await enter(page, 'exit');
    await expect(dock.getByRole('status')).toContainText('The program has ended.');
    await tabs
      .getByRole('button', { name: /^Close/ })
      .last()
      .click();
    await expect(screen).toContainText('end-4');
    await expect.poll(() => world.call('terminal/list')).toHaveLength(1);
  });

  await world.kill();
  await world.start();
  await expect(dock.getByRole('status')).toContainText('This terminal is gone');
  await expect(screen).toContainText('end-4');
  await shoot(page, 'terminal-gone');
  await page.reload();
  await dock.getByRole('status').getByRole('button', { name: 'New terminal' }).click();
  await expect(dock.getByRole('status')).toBeHidden();
  await enter(page, 'echo back-in-$(basename "$PWD")');
  await expect(screen).toContainText('back-in-api');
});

test('on a phone, a terminal has the missing keys, and goes on after a lost connection', async ({
  page,
  world,
}) => {
  let cut = () => {};
  let isDown = false;
  await world.open(`/w/${await openWorkspace(world)}`, { language: 'zh', theme: 'dark' });
  await page.routeWebSocket(/rpc$/, (socket) => {
    if (isDown) return void socket.close();
    const server = socket.connectToServer();
    cut = () => void Promise.all([socket.close(), server.close()]);
  });
  await page.setViewportSize({ width: 390, height: 800 });
  await page.reload();
  await expect(page.getByRole('heading', { name: 'api', level: 1 })).toBeVisible();
  await page.keyboard.press('Control+Backquote');
  const screen = screenOf(page);
  await enter(page, 'echo start-$((1+1)); cat -v');
  await expect(screen).toContainText('start-2');
  for (const name of ['Esc', '上']) await page.getByRole('button', { name, exact: true }).click();
  await expect(screen).toContainText('^[^[[A');
  await page.getByRole('button', { name: 'Ctrl-C' }).click();
  await expect(screen).toContainText('^C');

  await enter(
    page,
    `echo wait-$((1+2)); until [ -e ../go ]; do sleep 0.05; done; printf '\\033[c'; echo missed-$((2+3)); : > ../went; read line; echo "line=<$line>"`,
  );
  await expect(screen).toContainText('wait-3');
  isDown = true;
  cut();
  await world.sh(': > ../go; until [ -e ../went ]; do sleep 0.05; done');
  isDown = false;
  await expect(screen).toContainText('missed-5');
  await enter(page, 'mine');
  await expect(screen).toContainText('line=<mine>');
  await accessible(page);
  await shoot(page, 'terminal-phone');
});

test('the live log follows what is at work, and keeps a choice over a reload', async ({ page, world }) => {
  world.agent([
    { when: 'Explain', do: [{ say: 'Reading the router.' }, 'hang'] },
    { do: [{ say: 'Writing the limiter.' }, 'hang'] },
  ]);
  await world.open('/settings');
  const [dock, bar] = [dockOf(page), page.getByRole('contentinfo', { name: 'Status' })];
  await bar.getByRole('button', { name: 'Live log' }).click();
  await expect(dock).toContainText('Nothing is at work');

  const chat = await world.call('session/send', {
    folder: world.repo,
    message: 'Explain the router',
    attachments: [],
  });
  await expect(dock).toContainText('Reading the router.');
  const run = await world.call('run/start', {
    folder: world.repo,
    task: 'Add a rate limit',
    repos: [],
    args: {},
    flags: [],
  });
  await expect(bar).toContainText('2 working');
  await expect(dock).toContainText('Reading the router.');
  await page.goto(`${world.url}/r/${run.id}`);
  await expect(dock).toContainText('Writing the limiter.');
  await accessible(page);
  await shoot(page, 'live-log');

  await dock.getByRole('button', { name: /^Follow/ }).click();
  await page.getByRole('menuitemradio', { name: /Explain the router/ }).click();
  await page.reload();
  await expect(dock).toContainText('Reading the router.');
  await dock.getByRole('button', { name: 'Open its page' }).click();
  await expect(page).toHaveURL(new RegExp(`/s/${chat.id}$`));
});
