// A phone, a relay and a host, each in a network of its own, with no route from the phone to the host.

import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { composer, conversation, openInPlace, until } from './chatting';
import { HOST, Networks, RELAY } from './networks';
import { followCode, invite, PHONE } from './remote';
import { test as base, expect, holdWorld, shoot, type World } from './world';

const APP = `http://${RELAY}:8787`;
const LAN_PORT = 7767;
const LINES = Array.from(
  { length: 12_000 },
  (_, at) => `marmalade ${String(at)} 橘子酱 ${'.'.repeat(40)}\n`,
).join('');

const test = base.extend<{ host: World }, { networks: Networks }>({
  networks: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads what a fixture needs from this pattern.
    async ({}, provide) => {
      const networks = await Networks.make();
      await provide(networks);
      networks.end();
    },
    { scope: 'worker' },
  ],

  // Playwright drives it through pipes, which need no network.
  browser: async ({ playwright, networks }, provide) => {
    const executablePath = join(process.env.FLOWSMITH_RIG_SCRATCH ?? '', `chromium-${String(process.pid)}`);
    const script = `#!/bin/sh\nexec ${networks.enter('client').join(' ')} "$FLOWSMITH_CHROMIUM" "$@"\n`;
    writeFileSync(executablePath, script, { mode: 0o755 });
    const browser = await playwright.chromium.launch({ executablePath });
    await provide(browser);
    await browser.close();
  },

  host: async ({ page, networks }, provide) => {
    const { world, end } = await holdWorld(page);
    const flowsmith = `${networks.enter('host').join(' ')} flowsmith`;
    try {
      const [started] = await Promise.all([
        world.sh(`${flowsmith} daemon start --json`),
        world.makeRepo('api'),
      ]);
      world.url = (JSON.parse(started) as { url: string }).url;
      const door = await networks.reach('host', Number(new URL(world.url).port));
      await provide(world);
      await page.close();
      door.close();
    } finally {
      await world.sh(`${flowsmith} daemon stop`).finally(end);
    }
  },
});

test.use(PHONE);

test('a phone with only a relay pairs, chats, reads a diff and approves, whatever happens to the link', async ({
  browser,
  host,
  networks,
  page,
}) => {
  const startRelay = async () => {
    const relay = networks.spawn('relay', ['flowsmith', 'relay', '--app'], { ...host.env, HOST: RELAY });
    await once(relay.stdout, 'data');
    return relay;
  };
  let relay = await startRelay();
  const { settings } = await host.call('remote/get');
  await host.call('remote/set', {
    settings: {
      ...settings,
      name: 'studio',
      lan: true,
      port: LAN_PORT,
      addresses: [HOST.lan],
      relay: `ws://${RELAY}:8787`,
    },
  });
  const workspace = await openInPlace(host);
  const { code } = await invite(host);

  /** The agent says each word of a count only when the test lets it. */
  const COUNT = ['alfa', 'bravo', 'charlie', 'delta', 'echo', 'foxtrot'];
  host.agent([
    { when: 'Make jam', do: [{ write: { path: 'jam.txt', text: LINES } }, { say: 'Made.' }] },
    { when: 'Sent into the void', do: [{ say: 'Heard from the void.' }] },
    { when: 'Sent while offline', do: [{ say: 'Heard at last.' }] },
    {
      do: COUNT.flatMap((word) => [
        { say: `${word} ` },
        { shell: `: > said-${word}; ${until(`after-${word}`).shell}` },
      ]),
    },
  ]);
  const letSay = async (word: string) => {
    host.write(`after-${COUNT[COUNT.indexOf(word) - 1] ?? ''}`, '');
    await host.sh(until(`said-${word}`).shell);
  };
  const said = async () =>
    (await conversation(page).innerText()).match(
      /^(alfa|bravo|charlie|delta|echo|foxtrot|Heard.*|Sent w.*|Sent i.*)$/gm,
    );
  const expectSaid = (...all: string[]) => expect.poll(said, { intervals: [50] }).toEqual(all);
  const say = async (message: string) => {
    await composer(page).fill(message);
    await page.getByRole('button', { name: /^(Send|Queue)/ }).click();
  };
  const route = async () => (await host.call('remote/get')).devices[0]?.route;
  const expectRoute = (to: string) => expect.poll(route, { intervals: [50] }).toBe(to);
  const lost = page.getByRole('alert').filter({ hasText: 'studio' });
  /** Skips the silence before the ping, and the wait for its answer. */
  const missPulse = async () => {
    await page.clock.fastForward(10_000);
    await page.clock.fastForward(10_000);
  };

  const carried: string[] = [];
  page.on('websocket', (socket) => {
    if (!socket.url().includes(RELAY)) return;
    socket.on('framesent', ({ payload }) => carried.push(String(payload)));
    socket.on('framereceived', ({ payload }) => carried.push(String(payload)));
  });
  await page.clock.install();

  await test.step('neither end has a route to the other', async () => {
    const knock = (address: string) => `bash -c ': <>/dev/tcp/${address}/${String(LAN_PORT)}'`;
    await networks.sh('relay', knock(HOST.outer));
    for (const address of Object.values(HOST))
      await expect(networks.sh('client', knock(address))).rejects.toThrow('Network is unreachable');
    await expect(networks.sh('host', 'ip route get 10.2.0.2')).rejects.toThrow('Network is unreachable');
  });

  await test.step('pair, over plain HTTP', async () => {
    await followCode(page, APP, code);
    await page.getByRole('link', { name: /^Chats/ }).waitFor();
    await expectRoute('relay');
    expect(await page.evaluate(() => [isSecureContext, location.href.includes('pair?')])).toEqual([
      false,
      false,
    ]);
  });

  await test.step('chat, with a file larger than the window, across a restart of the relay', async () => {
    await page.goto(`${APP}/#/w/${workspace}`);
    const file = { name: 'recipe.txt', mimeType: 'text/plain', buffer: Buffer.from(LINES) };
    await page.getByRole('main').locator('input[type=file]').setInputFiles(file);
    await say('Count for me');
    await expectSaid('alfa');
    expect(await host.sh('find "$ROOT" -name "*recipe.txt" -exec cat {} + -quit')).toBe(LINES.trimEnd());
    relay.kill('SIGKILL');
    await expect(lost).toBeVisible();
    await letSay('bravo');
    relay = await startRelay();
    await expectSaid('alfa', 'bravo');
  });

  await test.step('move to the LAN', async () => {
    await networks.joinLan();
    await page.evaluate(() => dispatchEvent(new Event('online')));
    await letSay('charlie');
    await expectRoute('direct');
    await letSay('delta');
    await expectSaid(...COUNT.slice(0, 4));
  });

  await test.step('a second phone cannot use the code', async () => {
    const second = await browser.newPage(PHONE);
    await followCode(second, `http://${HOST.lan}:${String(LAN_PORT)}`, code, { language: 'zh' });
    await expect(second.getByText('该配对码已被使用')).toBeVisible();
    await shoot(second, 'relayed-used-code');
    await second.close();
  });

  await test.step('and back to the relay', async () => {
    await networks.leaveLan();
    await letSay('echo');
    await missPulse();
    await expectSaid(...COUNT.slice(0, 5));
  });

  await test.step('a cut link, with one message whose answer is lost and one that cannot leave', async () => {
    await networks.cut();
    await say('Sent into the void');
    await letSay('foxtrot');
    host.write('after-foxtrot', '');
    await expect.poll(() => host.prompts().length, { intervals: [50] }).toBe(2);
    await missPulse();
    await expect(lost).toBeVisible();
    await say('Sent while offline');
    await shoot(page, 'relayed-cut');
    await networks.mend();
    await page.evaluate(() => dispatchEvent(new Event('online')));
    await expectSaid(
      ...COUNT,
      'Sent into the void',
      'Heard from the void.',
      'Sent while offline',
      'Heard at last.',
    );
    expect(host.prompts()).toHaveLength(3);
  });

  await test.step('read a diff larger than the window, and approve', async () => {
    await host.sh('rm said-* after-*');
    const run = await host.call('run/start', { folder: host.repo, task: 'Make jam' });
    await page.goto(`${APP}/#/r/${run.id}`);
    await page.getByRole('button', { name: 'Approve and merge' }).waitFor();
    await page
      .getByRole('main')
      .getByRole('link', { name: /^Changes/ })
      .click();
    await expect(page.getByRole('region', { name: 'Diffs' })).toContainText('marmalade 3 橘子酱');
    await shoot(page, 'relayed-diff');
    await page.getByRole('button', { name: 'Approve and merge' }).click();
    await expect(page.getByRole('button', { name: 'Undo' })).toBeVisible();
    expect(await host.sh('git show main:jam.txt')).toBe(LINES.trimEnd());
  });

  await test.step('a revoked phone is told so', async () => {
    await host.call('device/revoke', { device: 'd1' });
    await expect(page.getByRole('button', { name: 'Pair again' })).toBeVisible();
    await shoot(page, 'relayed-revoked');
  });

  await test.step('the relay saw only its own frames and noise', () => {
    const secrets = ['k', 's'].map((name) => new URL(code).searchParams.get(name) ?? '');
    const own = /^\{("(t|role|room|status)":"[\w-]+",?)+\}$/;
    const sealed = carried.filter((frame) => !own.test(frame));
    expect(sealed.filter((frame) => !/^[A-Za-z0-9+/]+=*$/.test(frame))).toEqual([]);
    const bytes = Buffer.concat(sealed.map((frame) => Buffer.from(frame, 'base64')));
    expect(bytes.length).toBeGreaterThan(LINES.length);
    const words = [
      'jsonrpc',
      'welcome',
      'studio',
      'Count for me',
      'charlie',
      'marmalade',
      '橘子酱',
      ...secrets,
    ];
    expect(words.filter((word) => bytes.includes(word) || carried.some((it) => it.includes(word)))).toEqual(
      [],
    );
  });
  relay.kill();
});
