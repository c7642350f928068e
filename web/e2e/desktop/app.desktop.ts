// The desktop app as a person uses it, with real keys and clicks wherever the system is involved.

import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test as base, expect, type Page } from '@playwright/test';
import { listen } from '../remote';
import { holdWorld, type World } from '../world';
import { App, PROGRAM } from './app';
import { Screen } from './screen';

const COCKPIT = 'Flowsmith$';
const PET = '^Flowsmith pet$';
/** No world here opens a browser. */
const NO_PAGE = undefined as unknown as Page;

async function lend(provide: (world: World) => Promise<void>): Promise<void> {
  const { world, end } = await holdWorld(NO_PAGE);
  await world.makeRepo('api');
  await provide(world).finally(end);
}

const test = base.extend<{ world: World; other: World; desktop: Screen }>({
  /* eslint-disable no-empty-pattern -- Playwright reads a fixture's needs from its pattern. */
  world: ({}, provide) => lend(provide),
  other: ({}, provide) => lend(provide),
  /* eslint-enable no-empty-pattern */
  desktop: async ({ world }, provide, info) => {
    const screen = new Screen({ ...world.env, XDG_CONFIG_HOME: join(world.root, 'config') });
    try {
      await screen.open();
      await provide(screen);
      if (info.status !== info.expectedStatus) await screen.shoot('failure');
    } finally {
      await screen.close();
    }
  },
});

const settingsOf = (world: World) => join(world.root, 'config/dev.flowsmith.desktop/desktop.json');

test('a person completes the demo, and uses the tray, the pet, a link and the shortcut', async ({
  world,
  other,
  desktop: screen,
}) => {
  const app = new App(screen);
  const isShown = (count: number) => expect.poll(() => screen.windows('--name', COCKPIT)).toHaveLength(count);
  const stored = () => JSON.parse(readFileSync(settingsOf(world), 'utf8')) as unknown;
  const corner = async () => {
    const { x, y, width, height } = await screen.box('--name', PET);
    return [x + width, y + height];
  };
  const close = async () => {
    await screen.keys(COCKPIT, 'alt+F4');
    await isShown(0);
  };

  await test.step('it starts the daemon and signs in', async () => {
    await app.open();
    await app.shows('Try the demo');
    await world.start();
    await expect.poll(() => app.menu()).toContain('Nothing waits for you');
    expect(existsSync(settingsOf(world))).toBe(false);
    await screen.shoot('welcome');
  });

  await test.step('the demo is counted in the tray, and merges', async () => {
    await app.press('Start the demo');
    await expect.poll(() => app.menu()).toContain('1 gate waits for you');
    await app.shows('Approve and merge');
    await screen.shoot('demo-gate');
    await app.press('Approve and merge');
    await expect
      .poll(() => world.sh('flowsmith status r1 --json').then(JSON.parse))
      .toMatchObject({
        status: 'done',
        work: 'merged',
      });
    await expect.poll(() => app.menu()).toContain('Nothing waits for you');
    await screen.shoot('demo-merged');
  });

  await test.step('closed, it notifies, and a click opens the run', async () => {
    await close();
    await world.sh(`flowsmith run --detach 'Keep <b>a</b> & 中文 as text'`);
    const notice = await screen.box('--class', 'Dunst');
    await expect
      .poll(() => app.menu())
      .toContainEqual(expect.stringMatching(/Ready for review · Keep <b>a<\/b> & 中文 as text$/));
    await screen.click(await screen.box('--class', 'trayer'));
    await screen.shoot('tray-and-notification');
    await screen.act('key Escape');
    await screen.click(notice);
    await isShown(1);
    await app.until('location.pathname', '/r/r2');
  });

  await test.step('a folder is chosen in the system’s dialog', async () => {
    const folder = await world.makeRepo('my shop');
    await app.press('New workspace');
    await app.press('New workspace');
    await app.press('Choose in the system’s dialog');
    await screen.keys('^Folder$', 'ctrl+l');
    // The folder's own path has Chinese, which xdotool does not type reliably.
    await world.sh('ln -s "$ROOT/my shop" "$HOME/shop"');
    await screen.run('xdotool', 'type', '~/shop');
    await screen.shoot('folder');
    const { x, y, width, height } = await screen.box('--name', '^Folder$');
    // Open is in the corner. A first click may only close the list of completions.
    await expect(async () => {
      await screen.click({ x: x + width - 80, y: y + height - 40, width: 60, height: 30 });
      await expect.poll(() => screen.windows('--name', '^Folder$'), { timeout: 2000 }).toEqual([]);
    }).toPass({ timeout: 30_000 });
    await app.shows('This folder: shop');
    await screen.shoot('folder-chosen');
    await app.press('Create');
    await app.until('location.pathname', expect.stringMatching(/^\/w\//));
    await expect
      .poll(() => world.sh('flowsmith workspace --json').then(JSON.parse))
      .toContainEqual(expect.objectContaining({ projects: [expect.objectContaining({ repo: folder })] }));
  });

  await test.step('the shortcut is chosen by pressing it, and shows and hides the window', async () => {
    await app.command('open_place', { address: '/settings/desktop' });
    await app.shows('Choose keys');
    // A real click, on an empty part of the pane. The driver's own clicks do not pass through the X server.
    await screen.act('mousemove 900 820 click 1');
    await app.until(`document.activeElement.getAttribute('role')`, 'region');
    const choose = async (keys: string) => {
      await app.press('Choose keys');
      await app.shows('Press the keys');
      // On a busy machine, a key from xdotool does not always reach the page.
      await expect(async () => {
        await screen.keys(COCKPIT, keys);
        const text = () => app.value('document.body.innerText');
        await expect.poll(text, { timeout: 8000 }).not.toContain('Press the keys');
      }).toPass({ timeout: 45_000 });
    };
    await choose('j');
    await app.shows('J needs Ctrl, Alt or Super');
    await choose('ctrl+alt+j');
    await app.shows('Ctrl+Alt+J');
    await screen.act('key ctrl+alt+j');
    await isShown(0);
    await screen.act('key ctrl+alt+j');
    await isShown(1);
  });

  await test.step('the slider gives glass', async () => {
    await app.press('Glass');
    await app.until('document.activeElement.type', 'range');
    await screen.keys(COCKPIT, 'End Left');
    await expect.poll(stored).toMatchObject({ version: 1, glass: 0.95, shortcut: 'Ctrl+Alt+J' });
    await app.until(`document.querySelector('html[data-glass]').style.getPropertyValue('--glass')`, '0.95');
    await screen.shoot('settings');
  });

  await test.step('a second start hands over its link, which pairs only when the person agrees', async () => {
    await other.start();
    await listen(other);
    const code = await other.sh('flowsmith pair');
    await close();
    await screen.run(PROGRAM, code);
    await isShown(1);
    await app.shows('Pair with “studio”?');
    await screen.shoot('pairing');
    await app.until('document.activeElement.innerText', 'Cancel');
    await app.press('Cancel');
    expect(await other.sh('flowsmith devices --json').then(JSON.parse)).toEqual([]);
    await screen.run(PROGRAM, code);
    await app.press('Pair');
    await expect
      .poll(() => world.sh('flowsmith hosts --json').then(JSON.parse))
      .toMatchObject([{ name: 'studio' }]);
  });

  await test.step('other addresses go to the browser', async () => {
    const opener = join(world.root, 'bin/xdg-open');
    world.write(opener, '#!/bin/sh\necho "$1" >> "$ROOT/opened"\n');
    chmodSync(opener, 0o755);
    await app.value(`void (location.href = '${other.url}/there')`);
    await expect.poll(() => world.sh('cat "$ROOT/opened" || :')).toBe(`${other.url}/there`);
    await app.until('location.origin', world.url);
    expect(await app.command('open_place', { address: other.url.slice('http:'.length) })).toContain(
      'no place',
    );
    expect(await app.command('plugin:dialog|open')).toContain('not allowed');
  });

  await test.step('it follows the daemon to another port', async () => {
    const before = world.url;
    await world.stop();
    await expect.poll(() => app.menu()).toContain('The daemon has stopped: start it');
    const squatter = createServer((socket) => socket.destroy()).listen(
      Number(new URL(before).port),
      '127.0.0.1',
    );
    await once(squatter, 'listening');
    await screen.run(PROGRAM);
    await expect.poll(() => app.menu()).toContain('1 gate waits for you');
    squatter.close();
    await world.start();
    expect(world.url).not.toBe(before);
    await app.until('location.href', `${world.url}/settings/desktop`);
  });

  await test.step('the pet carries the gate, and keeps its corner', async () => {
    await world.sh('flowsmith pet on');
    await app.turnTo('pet');
    await app.shows('Approve and merge');
    await expect.poll(corner).toEqual([1440 - 24, 960 - 24]);
    expect(await app.command('pick_folder', { title: '' })).toContain('not allowed');
    await screen.shoot('pet-gate');
    await close();
    await screen.shoot('pet-alone');
    await expect(async () => {
      await app.press('Approve and merge');
      await expect.poll(() => world.call('gate/list'), { timeout: 3000 }).toEqual([]);
    }).toPass();
    await expect.poll(async () => (await screen.box('--name', PET)).height).toBeLessThan(300);
    await expect.poll(corner).toEqual([1440 - 24, 960 - 24]);
    await expect.poll(() => world.sh('git show main:a.txt')).toBe('new');
    await screen.shoot('pet-done');
  });

  await test.step('the pet is dragged, and its place is stored', async () => {
    const [right = 0, bottom = 0] = await corner();
    await screen.act(`mousemove ${String(right - 60)} ${String(bottom - 60)} mousedown 1`);
    await expect(async () => {
      await screen.act('mousemove_relative -- -8 -8');
      expect((await corner())[0]).toBeLessThan(right - 40);
    }).toPass({ intervals: [50], timeout: 30_000 });
    await screen.act('mouseup 1');
    const [x = 0, y = 0] = await corner();
    await expect.poll(stored).toMatchObject({ pet_margins: [1440 - x, 960 - y] });
    await world.sh('flowsmith pet off');
    await expect.poll(() => screen.windows('--name', PET)).toEqual([]);
  });
});

test('it says what is wrong with its arguments, its settings or its installation', async ({
  world,
  desktop: screen,
}) => {
  await expect(screen.run(PROGRAM, 'flowsmith://other')).rejects.toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not a pairing link'),
  });
  const newer = '\ufeff{\r\n"version": 2, "glass": "new"\r\n}';
  world.write(settingsOf(world), newer);
  const failure = screen.run('env', 'PATH=/nowhere', PROGRAM).catch((error: unknown) => error);
  await screen.box('--name', 'Flowsmith cannot start');
  await screen.shoot('no-program');
  await screen.keys('Flowsmith cannot start', 'Escape');
  expect(await failure).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/a newer Flowsmith wrote it[^]*neither beside this app nor on PATH/),
  });
  expect(readFileSync(settingsOf(world), 'utf8')).toBe(newer);
});
