// Two real daemons and one cockpit: pairing, the host switch, gates from afar, limited rights, and what goes wrong.

import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Locator, Page } from '@playwright/test';
import decodeQR from 'qr/decode.js';
import { invite, listen, pairDaemon, test } from './remote';
import { accessible, expect, shoot } from './world';

const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });
const switchOf = (page: Page) => button(page, /^(Hosts|主机):/);
const hostIn = (page: Page, name: string) => page.getByRole('dialog').getByRole('listitem', { name });

async function choose(page: Page, menu: string | RegExp, item: string | RegExp): Promise<void> {
  await button(page, menu).click();
  await page.getByRole('menu').getByText(item).click();
}

/** What a camera would read: the pixels as the browser has drawn them. */
async function scan(code: Locator): Promise<string> {
  const { width, height, pixels } = await code.evaluate(
    async (_, bytes) => {
      const picture = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const { width, height } = picture;
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context?.drawImage(picture, 0, 0);
      const { data = [] } = context?.getImageData(0, 0, width, height) ?? {};
      return { width, height, pixels: Array.from(data, (it) => String.fromCharCode(it)).join('') };
    },
    [...(await code.screenshot())],
  );
  return decodeQR({ width, height, data: new Uint8Array(Buffer.from(pixels, 'latin1')) });
}

test('a code pairs two machines, and the cockpit then works on either', async ({
  page,
  world,
  other,
  context,
}) => {
  await other.call('workspace/create', { isolation: 'worktree', folders: [other.repo], name: 'far-api' });
  await page.addInitScript(`
    window.shown = [];
    document.hasFocus = () => false;
    window.Notification = class {
      static permission = 'granted';
      constructor(title, { body }) { shown.push(title + ': ' + body); }
    };`);
  const there = await other.open('/settings/remote', { theme: 'dark' }, await context.newPage());

  const code = await test.step('the host turns a route on, and shows a code', async () => {
    await expect(button(there, 'Show a code')).toBeDisabled();
    const { settings } = await other.call('remote/get');
    await other.call('remote/set', { settings: { ...settings, port: 0, addresses: ['127.0.0.1'] } });
    await there.getByRole('textbox', { name: 'Name' }).fill(' studio ');
    await there.keyboard.press('Enter');
    await expect(button(there, 'Save')).toBeHidden();
    await there.getByRole('switch', { name: 'Local network' }).click();
    await there.getByRole('textbox', { name: 'Port' }).fill('70000');
    await there.keyboard.press('Enter');
    await expect(there.getByRole('alert')).toContainText('0 to 65535');
    await there.keyboard.press('Escape');
    await button(there, 'Show a code').click();
    const [code, link] = await Promise.all(
      ['Pairing code', 'Pairing link'].map((name) => there.getByRole('textbox', { name }).inputValue()),
    );
    expect(await scan(there.getByRole('img', { name: 'The pairing QR code' }))).toBe(link);
    expect(link.split('pair?')[1]).toBe(code.split('pair?')[1]);
    await accessible(there);
    await shoot(there, 'remote-code');
    return code;
  });

  await test.step('the other pastes it', async () => {
    await world.open();
    await switchOf(page).click();
    await button(page, 'Add a host').click();
    const field = page.getByRole('textbox', { name: 'Pairing code' });
    await field.fill('你好');
    await field.press('Enter');
    await expect(page.getByRole('dialog').getByRole('alert')).toContainText('code');
    await shoot(page, 'hosts-add');
    await field.fill(`\uFEFF ${code.slice(0, 40)}\r\n${code.slice(40)}\r\n`);
    await button(page, 'Pair').click();
    await expect(page.getByText('Paired with studio')).toBeVisible();
    await expect(there.getByText('has paired')).toBeVisible();
    await expect(there.getByText('Connected · Direct')).toBeVisible();
    await expect(there.getByRole('img', { name: 'The pairing QR code' })).toBeHidden();
    await shoot(there, 'remote-paired');
    await there.close();
  });

  await test.step('gates of both show together, and each is answered on its own host', async () => {
    await other.sh('flowsmith run "Mend the paging" --workspace w1', { exits: 3 });
    await world.sh('flowsmith run "Tidy the logs"', { exits: 3 });
    await expect(page).toHaveTitle('(2) Home · Flowsmith');
    await expect(page.getByRole('img', { name: '2 wait for you' })).toBeVisible();
    expect(await page.evaluate('shown')).toContain('studio · far-api · Ready for review: Mend the paging');
    await expect(page.getByRole('article')).toContainText('This machine');
    await switchOf(page).click();
    await expect(hostIn(page, 'studio')).toContainText(/Connected · Direct.*1 waits/);
    await accessible(page);
    await shoot(page, 'hosts-home');
    await page.keyboard.press('Escape');
    await button(page, /^Mend the paging.*studio/).click();
    await expect(switchOf(page)).toContainText(/studio.*Direct/);
    await expect(page).toHaveTitle(/^\(2\) .* · studio · Flowsmith$/);
    await button(page, /^Approve/).click();
    await expect(page).toHaveTitle(/^\(1\) /);
    expect([(await other.call('gate/list')).length, (await world.call('gate/list')).length]).toEqual([0, 1]);
  });

  await test.step('the terminal is the host’s', async () => {
    other.write(`${other.home}/whose`, 'of-the-studio');
    // Before this, the terminal would open in the run's worktree, and go with it.
    await expect(page.getByRole('region', { name: 'Summary' })).toContainText('Done');
    await page.keyboard.press('Control+Backquote');
    await expect(page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused();
    await page.keyboard.type('cat "$FLOWSMITH_HOME/whose"\n');
    await expect(page.locator('.xterm-rows')).toContainText('of-the-studio');
    await shoot(page, 'hosts-away');
    await button(page.getByRole('contentinfo'), 'Terminal').click();
  });

  await test.step('it is renamed, given a tunnel, left by the palette, and removed', async () => {
    await switchOf(page).click();
    await choose(page, 'Actions of studio', 'Rename');
    await page.getByRole('textbox', { name: 'Name' }).fill('工作室');
    await page.keyboard.press('Enter');
    await expect(switchOf(page)).toContainText('工作室');
    await expect(page.getByRole('dialog')).toHaveCount(0);
    await page.keyboard.press('Control+k');
    await page.getByRole('option', { name: 'Switch to This machine' }).click();
    await expect(page.getByRole('article')).toContainText('Tidy the logs');
    await switchOf(page).click();
    await choose(page, 'Actions of 工作室', 'Set the SSH destination');
    await page.getByRole('textbox', { name: 'SSH destination' }).fill('me@127.0.0.1');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('dialog')).toHaveCount(0);
    expect((await world.call('remote/get')).hosts).toMatchObject([{ ssh: 'me@127.0.0.1' }]);
    await switchOf(page).click();
    await choose(page, 'Actions of 工作室', 'Remove');
    await button(page, 'Remove').click();
    await expect(page.getByText('Removed 工作室')).toBeVisible();
    expect((await other.call('remote/get')).devices).toEqual([]);
  });
});

test('a host that limits, leaves, differs or revokes is explained', async ({
  page,
  world,
  other,
  context,
}) => {
  await listen(other);
  await other.call('workspace/create', { isolation: 'worktree', folders: [other.repo] });
  await other.sh('flowsmith run "Mend the paging"', { exits: 3 });
  await pairDaemon(world, other, 'view');
  const there = await other.open('/settings/remote', undefined, await context.newPage());
  const main = page.getByRole('main');
  await world.open('/', { theme: 'system' });
  await switchOf(page).click();
  await button(hostIn(page, 'studio'), /^studio/).click();

  await test.step('what the rights do not reach is hidden, or says why', async () => {
    const limit = 'This device may only view studio.';
    await expect(page.getByRole('article')).toContainText(limit);
    await expect(button(page, /^(Approve.*|Send back|New run|New chat|Terminal)$/)).toHaveCount(0);
    await shoot(page, 'hosts-view-only');
    await page.keyboard.press('Control+Backquote');
    await expect(page.getByRole('region', { name: 'Terminal and live log' })).toContainText(limit);
    await page.keyboard.press('Control+Backquote');
    for (const [address, text] of [
      ['/r/r1/changes', 'a.txt'],
      ['/w/w1', 'api'],
      ['/library/workflows/built-in?name=standard', 'standard'],
      ['/settings/agents', 'Agents'],
      ['/settings/credentials', 'Credentials'],
    ]) {
      await page.evaluate((to) => history.pushState(null, '', to), address);
      await expect(main).toContainText(text);
      await expect(main).toContainText(limit);
      await expect(button(page, /^(Approve.*|Stop|New run|Send|Duplicate|Open in an editor)$/)).toHaveCount(
        0,
      );
      await expect(page.getByRole('alert')).toHaveCount(0);
    }
    await expect(page.locator('[data-sonner-toast]')).toHaveCount(0);
    await page.getByRole('link', { name: /^Home/ }).click();
    await choose(there, /^Rights of (?!the new)/, 'Answer gates');
    await expect(button(page, /^Approve/)).toBeEnabled();
    await expect(button(page, 'New run')).toBeHidden();
  });

  await test.step('it stops, and comes back', async () => {
    await other.stop();
    await expect(main.getByRole('alert')).toContainText('studio cannot be reached');
    await expect(button(page, 'Back to this machine')).toBeVisible();
    await shoot(page, 'hosts-lost');
    await other.start();
    await expect(switchOf(page)).toContainText('Direct');
  });

  await test.step('its greeting, rewritten on the way, names another protocol and then another release', async () => {
    let isCompatible = false;
    await page.routeWebSocket('**/rpc', (socket) => {
      socket.connectToServer().onMessage((text) => {
        const { id, result } = JSON.parse(String(text)) as { id: number; result?: { device?: unknown } };
        const error = { message: 'studio speaks protocol 2', data: { reason: 'refused', hint: null } };
        const reply = isCompatible ? { id, result: { ...result, version: '9.9.9' } } : { id, error };
        socket.send(result?.device ? JSON.stringify(reply) : text);
      });
    });
    await page.reload();
    await expect(main).toContainText(/cannot talk to.*Update the older.*speaks protocol 2/);
    await shoot(page, 'hosts-protocol');
    isCompatible = true;
    await button(page, 'Try again').click();
    await expect(main).toContainText('studio runs Flowsmith 9.9.9, and this machine');
    await shoot(page, 'hosts-release');
  });

  await test.step('it revokes this machine', async () => {
    await choose(there, /^Actions of/, 'Revoke');
    await button(there, 'Revoke').click();
    await expect(there.getByText('No device is paired')).toBeVisible();
    await there.close();
    await expect(main).toContainText('studio no longer lets this device in');
    await expect(page).toHaveTitle(/^[^(]/);
    await accessible(page);
    await shoot(page, 'hosts-revoked');
    await button(page, 'Back to this machine').click();
    await expect(switchOf(page)).toContainText('This machine');
    await switchOf(page).click();
    await expect(hostIn(page, 'studio')).toContainText('Access revoked');
    await choose(page, 'Actions of studio', 'Pair again');
    await page.getByRole('textbox', { name: 'Pairing code' }).fill((await invite(other)).code);
    await page.keyboard.press('Enter');
    await expect(button(page, /^Mend the paging.*studio/)).toBeVisible();
  });
});

test('a bot is added, binds a person, and is removed', async ({ page, world }) => {
  const token = `123456:${'A'.repeat(35)}`;
  const updates: unknown[] = [];
  const telegram = createServer((request, response) => {
    const [, given, method] = request.url?.split(/[/?]/) ?? [];
    const answer = (result: unknown) => response.end(JSON.stringify({ ok: true, result }));
    if (given !== `bot${token}`) {
      response.statusCode = 401;
      response.end(JSON.stringify({ ok: false, error_code: 401, description: 'Unauthorized' }));
    } else if (method === 'getMe')
      answer({ id: 123456, is_bot: true, first_name: 'Smith', username: 'smith_bot' });
    else if (method === 'getUpdates') setTimeout(() => answer(updates.splice(0)), 100);
    else answer(method === 'sendMessage' ? { message_id: 2 } : true);
  });
  await once(telegram.listen(0, '127.0.0.1').unref(), 'listening');

  await world.open('/settings/bots', { language: 'zh' });
  const section = page.getByRole('region', { name: 'Telegram' });
  await button(section, '添加').click();
  await page.getByLabel('地址（可选）').fill(`http://127.0.0.1:${(telegram.address() as AddressInfo).port}`);
  await page.getByLabel('Token').fill(token.replace('AA', 'BB'));
  await button(page, '连接').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toBeVisible();
  await shoot(page, 'bots-add');
  await page.getByLabel('Token').fill(` ${token} `);
  await button(page, '连接').click();
  await expect(section).toContainText(/smith_bot.*已连接/);

  await choose(page, /^该成员的权限/, '可处理关卡');
  await button(section, '显示绑定码').click();
  const text = await section.getByRole('textbox').inputValue();
  await shoot(page, 'bots-code');
  const [from, chat] = [
    { id: 7, is_bot: false, first_name: '<b>小林</b>' },
    { id: 7, type: 'private' },
  ];
  updates.push({
    update_id: 1,
    message: { message_id: 1, date: Math.floor(Date.now() / 1000), from, chat, text },
  });
  await expect(section.getByRole('group', { name: '<b>小林</b>' })).toContainText('可处理关卡');
  await expect(section.getByRole('textbox')).toBeHidden();
  await accessible(page);
  await shoot(page, 'bots-bound');

  await button(section, '解绑').click();
  await button(page.getByRole('dialog'), '解绑').click();
  await expect(section).not.toContainText('小林');
  await button(section, /^移除/).click();
  await button(page.getByRole('dialog'), '移除').click();
  await expect(section).toContainText('尚无机器人');
  expect(await world.call('bot/list')).toEqual([]);
});
