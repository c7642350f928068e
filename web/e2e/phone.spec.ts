// The phone app: on plain HTTP from a host's own port, and installed from a folder of a static host.

import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { composer, conversation, ended, openInPlace, send } from './chatting';
import { filmOf, PushService, staticHost } from './phoning';
import { invite, listen, PHONE, test } from './remote';
import { accessible, expect, shoot, type World } from './world';

const FILM = join(tmpdir(), `flowsmith-camera-${String(process.pid)}.y4m`);

test.use({
  ...PHONE,
  launchOptions: {
    executablePath: process.env.FLOWSMITH_CHROMIUM,
    args: [
      '--use-fake-device-for-media-stream',
      `--use-file-for-fake-video-capture=${FILM}`,
      // Loopback by its own name counts as secure.
      '--host-resolver-rules=MAP studio.test 127.0.0.1',
    ],
  },
});
test.afterAll(() => rmSync(FILM, { force: true }));

const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
const link = (page: Page, name: string) => page.getByRole('link', { name: new RegExp(`^${name}`) });

/** Nothing spills sideways, and every button and tab has room for a finger. */
async function look(page: Page, name: string): Promise<void> {
  await shoot(page, `phone-${name}`);
  const faults = await page.evaluate(() => {
    const main = document.querySelector('main') as HTMLElement;
    const targets = [...document.querySelectorAll('button:not([role=switch], [role=checkbox]), nav a')];
    const small = targets.filter((it) => {
      const { width, height } = it.getBoundingClientRect();
      return width > 0 && Math.min(width, height) < 43.5;
    });
    return [...small.map((it) => it.outerHTML), ...(main.scrollWidth > innerWidth ? ['spills'] : [])];
  });
  expect(faults, name).toEqual([]);
}

async function openGate(host: World, task: string): Promise<void> {
  const { id } = await host.call('run/start', { folder: host.repo, task });
  await host.sh(`flowsmith wait ${id}`, { exits: 3 });
}

test('on plain HTTP it says what is missing, pairs by a photo, shows local images and edits a workflow', async ({
  world,
  page,
}) => {
  await page.setViewportSize({ width: 360, height: 740 });
  const app = (await listen(world)).replace('127.0.0.1', 'studio.test');
  await openInPlace(world);
  world.write('shots/图 1.png', readFileSync('public/icon-192.png'));
  world.write(join(world.home, 'workflows/ours.yaml'), 'name: ours\nstages: [requirement, design]\n');
  const images = '![drawn](<shots/图 1.png>) ![beyond](../outside.png) ![far](https://example.com/a.png)';
  world.write('../outside.png', readFileSync('public/icon-192.png'));
  world.agent([{ do: [{ say: `Here it is: ${images}` }] }]);

  const { qr } = await invite(world);
  await page.setContent(
    `<body style="margin:40px"><svg viewBox="0 0 ${qr.length} ${qr.length}"><path d="${qr
      .flatMap((row, y) => [...row].map((it, x) => (it === '1' ? `M${x} ${y}h1v1h-1z` : '')))
      .join('')}"/></svg>`,
  );
  const photo = {
    name: 'photo.jpg',
    mimeType: 'image/jpeg',
    buffer: await page.screenshot({ type: 'jpeg' }),
  };

  // Android's Back is a request to close, which only the system can make.
  await page.addInitScript(
    'window.CloseWatcher = class extends CloseWatcher { constructor() { super(); window.watcher = this; } }',
  );
  await page.goto(app);
  await expect(page.getByRole('main')).toContainText('no installing, notifications or live camera');
  await expect(button(page, 'Scan a QR code')).toHaveCount(0);
  await look(page, 'first-http');
  const chooser = page.locator('input[type=file]');
  await chooser.setInputFiles('public/icon-192.png');
  await expect(page.getByText('No QR code was found')).toBeVisible();
  await chooser.setInputFiles(photo);
  const offer = page.getByRole('dialog', { name: 'Pair with studio?' });
  await expect(offer).toContainText('127.0.0.1');
  await look(page, 'offer');
  expect((await world.call('remote/get')).devices).toEqual([]);
  await button(offer, 'Pair').tap();

  await button(page, 'New run').tap();
  await expect(page.getByRole('dialog', { name: 'New run' })).toBeVisible();
  await page.evaluate('watcher.requestClose()');
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await link(page, 'Chats').tap();
  await button(page, 'New chat').tap();
  await page.getByRole('menuitem', { name: 'api' }).tap();
  await composer(page).fill('Draw it');
  await page.setViewportSize({ width: 360, height: 400 });
  await expect(link(page, 'Gates')).toBeHidden();
  await expect(button(page, 'Send')).toBeInViewport({ ratio: 1 });
  await button(page, 'Send').tap();
  await page.setViewportSize({ width: 360, height: 740 });
  await expect(conversation(page).getByRole('img', { name: 'drawn' })).toHaveJSProperty('naturalWidth', 192);
  await expect(link(page, 'far')).toHaveAttribute('href', 'https://example.com/a.png');
  await expect(conversation(page).locator('img')).toHaveCount(1);
  await look(page, 'chat');

  world.write('a.txt', 'new\n');
  await page.goto(`${app.split('#')[0]}#/w/w1/changes`);
  const number = page.locator('[data-number]').last();
  await expect(number).toHaveCSS('height', '20px');
  await shoot(page, 'phone-diff-tight');
  await button(page, 'More actions on the changes').tap();
  await page.getByRole('menuitem', { name: 'Space the lines for a finger' }).tap();
  await number.tap();
  await look(page, 'diff');
  await page.goto(`${app.split('#')[0]}#/`);

  await link(page, 'More').tap();
  await link(page, 'App settings').tap();
  await expect(page.getByRole('switch', { name: 'Notify me' })).toBeDisabled();
  await look(page, 'settings-http');
  await page.getByRole('radio', { name: /^Moss/ }).tap();
  await page.getByRole('radio', { name: 'Cobalt' }).tap();
  await page.reload();
  await expect(page.getByRole('radio', { name: 'Cobalt' })).toBeChecked();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(246, 248, 241)');
  await expect(page.locator('meta[name=theme-color]')).toHaveAttribute('content', '#f6f8f1');
  expect((await world.call('appearance/get')).is_standard).toBe(true);
  await look(page, 'skin');
  await accessible(page);
  await button(page, 'Back').tap();
  await link(page, 'Library').tap();
  await page.getByRole('group', { name: 'ours', exact: true }).getByRole('link').tap();
  await page.getByRole('switch', { name: 'Go on by itself' }).tap();
  await look(page, 'workflow');
  await button(page, 'Save').tap();
  await expect.poll(() => readFileSync(join(world.home, 'workflows/ours.yaml'), 'utf8')).toContain('auto');
  await page.reload();
  await expect(page.getByRole('switch', { name: 'Go on by itself' })).toBeChecked();
  await button(page, 'Back').tap();
  await expect(page).toHaveURL(/#\/more$/);
});

test('from a folder of a static host it scans, installs, takes pushes, updates and opens offline', async ({
  world,
  other,
  page,
  context,
}) => {
  const service = await PushService.start(context);
  await context.grantPermissions(['camera', 'notifications']);
  world.env.FLOWSMITH_PUSH_SERVICE = service.origin;
  await world.restart();
  await Promise.all([listen(world), listen(other, 'attic'), world.sh('flowsmith app export ../site/my/app')]);
  const { server, origin } = await staticHost(join(world.root, 'site'));
  const cdp = await context.newCDPSession(page);
  const stored = () => readFileSync(join(world.home, 'push.json'), 'utf8');
  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);

  await test.step('pairs by the camera and by a paste', async () => {
    writeFileSync(FILM, filmOf((await invite(world)).qr));
    await page.goto(`${origin}/my/app/`);
    await button(page, 'Scan a QR code').tap();
    await button(page.getByRole('dialog', { name: 'Pair with studio?' }), 'Pair').tap();
    await link(page, 'More').tap();
    await link(page, 'Hosts').tap();
    await button(page, 'Paste a code').tap();
    await page.getByRole('textbox', { name: 'Pairing code' }).fill((await invite(other)).code);
    await button(page, 'Pair').tap();
    await expect(page).toHaveTitle(/attic/);
    const { installabilityErrors } = await cdp.send('Page.getInstallabilityErrors');
    // A test's browser keeps nothing, which is all that stands in the way.
    expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  });

  await test.step('subscribes, and a host calls no service that it does not know', async () => {
    await link(page, 'More').tap();
    await link(page, 'App settings').tap();
    await page.evaluate(`{ const { subscribe } = PushManager.prototype; PushManager.prototype.subscribe = async () => {
      PushManager.prototype.subscribe = subscribe; throw new DOMException('push service error'); } }`);
    await page.getByRole('switch', { name: 'Notify me' }).tap();
    await expect(page.getByRole('main')).toContainText(/could not sign up.*push service error.*chat bot/);
    await page.getByRole('switch', { name: 'Notify me' }).tap();
    await expect(page.getByRole('group', { name: 'attic' })).toContainText('is not a push service');
    await button(page.getByRole('group', { name: 'studio' }), 'Send a test').tap();
    expect((await service.next()).title).toBe('Notifications work · studio');
    expect(statSync(join(world.home, 'push.json')).mode & 0o777).toBe(0o600);
    await look(page, 'settings');
  });

  await test.step('pushes a gate once: after the app has left view, past a 503 and not after a restart', async () => {
    await ended(world, await send(world, 'Seen in the app'));
    await world.sh('git checkout -q .');
    await openGate(world, 'Renew the 问候');
    await expect(link(page, 'Gates').getByRole('img', { name: '1 waits for you' })).toBeVisible();
    expect(stored()).toContain('"told":[]');
    service.answers.push(503);
    await setHidden(true);
    const notice = await service.next();
    expect(notice).toMatchObject({
      title: 'Ready for review · studio',
      body: 'Renew the 问候',
      path: '/g/g1',
    });
    await expect.poll(stored).toContain('"told":["g1"]');
    await world.restart();
    world.agent([{ do: [{ say: 'Hello.' }] }]);
    await send(world, 'Say hello');
    expect(await service.next()).toMatchObject({ title: 'Finished · studio', body: 'Say hello' });

    const registered = new Promise<string>((resolve) => {
      cdp.on('ServiceWorker.workerRegistrationUpdated', ({ registrations: [first] }) => {
        if (first) resolve(first.registrationId);
      });
    });
    await cdp.send('ServiceWorker.enable');
    const data = JSON.stringify(notice);
    await cdp.send('ServiceWorker.deliverPushMessage', { origin, registrationId: await registered, data });
    const [worker] = context.serviceWorkers();
    const shown = 'registration.getNotifications().then((all) => all.map((it) => it.title + ": " + it.body))';
    await expect.poll(() => worker?.evaluate(shown)).toEqual([`${notice.title}: ${notice.body}`]);
    // No test can tap the system's own tray. A made-up event may neither wait nor take the focus.
    await worker?.evaluate(`registration.getNotifications().then(([notification]) => dispatchEvent(
      Object.assign(new NotificationEvent('notificationclick', { notification }), { waitUntil: (it) => it.catch(() => {}) })))`);
    await expect(page).toHaveTitle(/Gate g1 · studio/);
    await expect(page.getByRole('article')).toContainText('Verified');
    await look(page, 'gate');
    await button(page, 'Approve and merge').tap();
    await expect(page).toHaveURL(/\/my\/app\/#\/r\/r1$/);
  });

  await test.step('forgets a subscription that has ended, and that of a revoked device', async () => {
    await link(page, 'More').tap();
    await link(page, 'App settings').tap();
    service.answers.push(410);
    await button(page.getByRole('group', { name: 'studio' }), 'Send a test').tap();
    await expect(page.getByText('has ended this subscription')).toBeVisible();
    expect(stored()).not.toContain('endpoint');
    await page.getByRole('switch', { name: 'When a gate opens' }).tap();
    await expect.poll(stored).toContain('"gates":false');
    await world.call('device/revoke', { device: 'd1' });
    await expect.poll(stored).not.toContain('endpoint');
  });

  await test.step('takes a new release only when asked, and opens with its static host gone', async () => {
    const file = join(world.root, 'site/my/app/sw.js');
    writeFileSync(file, readFileSync(file, 'utf8').replace(/"id":"\w+"/, '"id":"next"'));
    const releases = () => page.evaluate(async () => (await caches.keys()).map((it) => it.split(' ').at(-1)));
    await setHidden(false);
    const update = button(page.getByRole('main'), 'Update');
    await expect(update).toBeVisible();
    expect(await releases()).toHaveLength(2);
    await Promise.all([page.waitForEvent('load'), update.tap()]);
    await expect.poll(releases).toEqual(['next']);

    server.close().closeAllConnections();
    await page.reload();
    await link(page, 'More').tap();
    await link(page, 'Hosts').tap();
    await button(page, 'Actions of attic').tap();
    await page.getByRole('menuitem', { name: 'Rename' }).tap();
    await page.getByRole('textbox', { name: 'Name' }).fill('阁楼');
    await button(page, 'Rename').tap();
    await expect(page.getByRole('listitem', { name: '阁楼' })).toContainText('Connected');
    await look(page, 'hosts');
    await button(page, 'Actions of studio').tap();
    await page.getByRole('menuitem', { name: 'Remove' }).tap();
    await button(page, 'Remove').tap();
    await expect(page).toHaveTitle(/阁楼/);
    await link(page, 'Runs').tap();
    await expect(page.getByRole('heading', { name: 'Runs', level: 1 })).toBeVisible();
  });

  await test.step('tells a host that is down from a phone with no network', async () => {
    await link(page, 'Gates').tap();
    await expect(page.getByRole('heading', { name: 'Agents on 阁楼' })).toBeVisible();
    await other.kill();
    // With loopback alone, the browser counts as offline.
    await expect(page.getByRole('alert')).toContainText('This phone has no network');
    await page.evaluate(
      `Object.defineProperty(navigator, 'onLine', { value: true }); dispatchEvent(new Event('online'))`,
    );
    await expect(page.getByRole('alert')).toContainText('Nothing answers at 127.0.0.1');
  });
});
