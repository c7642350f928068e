// Every pane of the settings against the real daemon, and the status bar.

import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { accessible, expect, shoot, test, type World } from './world';

const line = (within: Page | Locator, name: string) => within.getByRole('group', { name, exact: true });
const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });
const configOf = (world: World) => readFileSync(join(world.home, 'config.yaml'), 'utf8');

async function visit(page: Page, pane: string): Promise<void> {
  await page
    .getByRole('navigation', { name: 'Settings' })
    .getByRole('link', { name: pane, exact: true })
    .click();
}

async function enter(within: Page | Locator, name: string, text: string): Promise<void> {
  const field = within.getByRole('textbox', { name, exact: true });
  await field.fill(text);
  await field.press('Enter');
}

async function pick(page: Page, picker: string, option: string): Promise<void> {
  await button(page, new RegExp(`^${picker}: `)).click();
  await page.getByRole('menuitemradio', { name: option }).click();
}

async function look(page: Page, name: string): Promise<void> {
  await accessible(page);
  await shoot(page, `settings-${name}`);
}

test('forms change config.yaml and keep its comments, and a refusal loses nothing', async ({
  page,
  world,
}) => {
  const file = join(world.home, 'config.yaml');
  const original = [
    '# Mine',
    'agent: scripted',
    'agents:',
    '  scripted:   # the stand-in',
    `    command: [ flowsmith, scripted-agent, "${world.root}/script.json" ]`,
    'stall: 20m      # slow tests',
    '',
  ].join('\r\n');
  world.write(file, original);
  // A headless browser has no prompt to answer.
  await page.addInitScript(`
    let permission = 'default';
    Object.defineProperty(Notification, 'permission', { get: () => permission });
    Notification.requestPermission = async () => (permission = 'granted');`);
  await world.open('/settings/proxies');

  await test.step('a proxy is set, taken away and inherited', async () => {
    const codex = line(page, 'Codex');
    await codex.getByRole('radio', { name: 'Set' }).click();
    await enter(codex, 'Codex', 'not a proxy');
    await expect(codex.getByRole('alert')).toContainText('a proxy looks like');
    await enter(codex, 'Codex', 'http://127.0.0.1:7890');
    const added = '  codex:\r\n    proxy: http://127.0.0.1:7890\r\n';
    await expect.poll(() => configOf(world)).toBe(original.replace('stall:', `${added}stall:`));
    await look(page, 'proxies');
    await codex.getByRole('radio', { name: 'None' }).click();
    await expect.poll(() => configOf(world)).toContain('proxy: ""');
    await codex.getByRole('radio', { name: 'Inherit' }).click();
    await expect.poll(() => configOf(world)).toBe(original);
  });

  await test.step('an agent is added, given variables, and made the default', async () => {
    await visit(page, 'Agents');
    await button(page, 'Gemini CLI').click();
    await expect(line(page, 'Install command')).toContainText('@google/gemini-cli');
    await button(page, 'Add an agent').click();
    await page.getByRole('textbox', { name: 'Name' }).fill('mine');
    await enter(page.getByRole('dialog'), 'Command', `flowsmith scripted-agent "${world.root}/script.json"`);
    const mine = line(page, 'mine');
    await enter(mine, 'Variables', 'PORT=8080');
    await expect(mine.getByRole('listitem')).toHaveText('PORT=8080');
    await enter(mine, 'Variables', 'API_KEY=dummy');
    await expect(mine.getByRole('listitem').last()).toHaveText('API_KEY=••••••••');
    await pick(page, 'Default agent', 'mine');
    await expect.poll(() => configOf(world)).toContain('agent: mine');
    await enter(mine, 'State folders', world.root);
    await expect(mine.getByRole('listitem').last()).toHaveText(world.root);
    await look(page, 'agents');
    expect(await world.sh('flowsmith chat Hello')).toContain('Done.');
  });

  await test.step('what is invalid, or meets a changed file, stays in its field', async () => {
    await visit(page, 'Work');
    const stall = line(page, 'Longest time without progress');
    await enter(stall, 'Longest time without progress', 'soon');
    await expect(stall.getByRole('alert')).toContainText('expected a time');
    await look(page, 'refusal');
    world.write(file, `${configOf(world)}park: true\r\n`);
    await enter(stall, 'Longest time without progress', '5m');
    await expect(stall.getByRole('alert')).toContainText('changed on disk');
    await expect(page.getByRole('switch', { name: 'Wait for it to come back' })).toBeChecked();
    await button(stall, 'Save').click();
    await expect.poll(() => configOf(world)).toContain('stall: 5m # slow tests\r\npark: true');

    await enter(page, 'Kept ready', '2');
    await pick(page, 'Mechanism', 'Landlock');
    await enter(page, 'Writable folders', '~/data');
    for (const name of ['scripted', 'mine']) {
      await button(line(page, 'Go on with other agents'), 'Add').click();
      await page.getByRole('menuitem', { name }).click();
      await expect(button(page, `Remove ${name}`)).toBeVisible();
    }
    await button(page, 'Move mine up').click();
    await expect
      .poll(() => configOf(world).replaceAll('\r', ''))
      .toContain(
        'warm:\n  max: 2\nsandbox:\n  use: landlock\n  write: [~/data]\nfailover: [mine, scripted]\n',
      );
    await look(page, 'work');
  });

  await test.step('a removed agent leaves no mention', async () => {
    await visit(page, 'Agents');
    await button(page, /^mine/).click();
    await button(line(page, 'Remove this agent'), 'Remove').click();
    await button(page.getByRole('dialog'), 'Remove').click();
    await expect(line(page, 'mine')).toBeHidden();
    expect(configOf(world)).not.toContain('mine');
  });

  await test.step('the file as text', async () => {
    await visit(page, 'config.yaml');
    const editor = page.getByRole('textbox', { name: 'config.yaml' });
    const text = await editor.inputValue();
    await editor.fill(`${text}colour: red\n`);
    await button(page, 'Save').click();
    await expect(page.getByRole('alert')).toContainText('colour');
    await look(page, 'file');
    await editor.fill(`${text}# Later\n`);
    await visit(page, 'General');
    await visit(page, 'config.yaml');
    world.write(file, '# Another\r\n');
    await editor.press('Control+s');
    await expect(page.getByRole('region', { name: 'On disk now' })).toContainText('# Another');
    await button(page, 'Save mine over it').click();
    await expect.poll(() => configOf(world)).toBe(`${text}# Later\n`.replaceAll('\n', '\r\n'));
  });

  await test.step('theme, language, notifications and signing out', async () => {
    await visit(page, 'General');
    await expect(line(page, 'Home folder')).toContainText(world.home);
    await page.getByRole('switch', { name: 'When work ends' }).click();
    await look(page, 'general');
    await button(page, 'Allow').click();
    await expect(line(page, 'The browser’s permission')).toContainText('Allowed');
    await visit(page, 'Appearance');
    await page.getByRole('radio', { name: 'Dark' }).click();
    await visit(page, 'General');
    await page.getByRole('radio', { name: '简体中文' }).click();
    await page.reload();
    await expect(page.getByRole('switch', { name: '工作结束时' })).not.toBeChecked();
    await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
    await button(page, '全部退出').click();
    await button(page.getByRole('dialog'), '全部退出').click();
    await expect(page.getByRole('navigation', { name: '设置' })).toBeHidden();
    expect(readFileSync(join(world.home, 'browsers.json'), 'utf8')).not.toMatch(/\w{32}/);
  });
});

test('a credential is stored, replaced and deleted, and the daemon is stopped', async ({ page, world }) => {
  const KEY = '-----BEGIN-----\nline one of the key\n';
  const dialog = page.getByRole('dialog');
  world.write(
    join(world.home, 'workflows/keep.yaml'),
    `isolation: none\nsteps: [{ id: keep, run: 'printf %s "$KEY" > got', needs: { credentials: [KEY] } }]`,
  );
  const given = async () => {
    await world.sh('flowsmith run -w keep');
    return readFileSync(join(world.repo, 'got'), 'utf8');
  };
  await world.open('/settings/credentials');
  await button(page, 'Store a credential').click();
  await dialog.getByLabel('Name').fill('a key');
  await enter(dialog, 'Value', KEY);
  await expect(dialog.getByRole('alert')).toContainText('Up to 128 letters');
  await look(page, 'credential');
  await enter(dialog, 'Name', 'KEY');
  await expect(line(page, 'KEY')).toBeVisible();
  expect(await given()).toBe(KEY);
  expect(await page.evaluate(() => document.body.innerHTML + JSON.stringify(localStorage))).not.toContain(
    'line one',
  );

  await button(page, 'Replace KEY').click();
  await expect(dialog.getByLabel('Value')).toHaveValue('');
  await enter(dialog, 'Value', 'abc\n');
  await expect(line(page, 'KEY')).toContainText('Too short');
  expect(await given()).toBe('abc');
  await look(page, 'credentials');
  await button(page, 'Delete KEY').click();
  await button(dialog, 'Delete').click();
  await expect(page.getByText('No credentials yet')).toBeVisible();

  const { pid } = await world.call('daemon/status');
  await visit(page, 'General');
  await button(page, 'Stop the daemon').click();
  await button(dialog, 'Stop the daemon').click();
  await expect(page.getByRole('alert')).toContainText('run flowsmith to start it');
  await expect(button(page, 'Stop the daemon')).toBeDisabled();
  await expect.poll(() => existsSync(`/proc/${String(pid)}`)).toBe(false);
  await world.start();
  await expect(button(page, 'Stop the daemon')).toBeEnabled();
});

test('a meter shows in the status bar, with what was spent; and worktrees are cleaned', async ({
  page,
  world,
}) => {
  const meter = join(world.root, 'shop/acme');
  const reading = {
    window5h: { used: 30, limit: 120, resetAt: Date.now() + 2.5 * 3_600_000 },
    weekly: { used: 74, limit: 100 },
    label: 'Pro',
  };
  const manifest = {
    id: 'acme',
    name: 'Acme',
    type: 'statusbar-usage',
    entry: 'read.sh',
    refreshSec: 30,
    description: 'The limits of an Acme account',
  };
  world.write(`${meter}/manifest.json`, JSON.stringify(manifest));
  world.write(`${meter}/read.sh`, `#!/bin/sh\necho '${JSON.stringify(reading)}'\n`);
  chmodSync(`${meter}/read.sh`, 0o755);
  const asked: string[] = [];
  const count = (method: string) => asked.filter((it) => it.includes(`"${method}"`)).length;
  page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => asked.push(String(payload))));
  await page.clock.install();
  await world.open('/settings/meters');
  const bar = page.getByRole('contentinfo', { name: 'Status' });
  await expect(bar).toContainText('$0.00 today');

  await enter(page, 'Catalogues', join(world.root, 'shop'));
  await button(line(page, 'Acme'), 'Install').click();
  await button(page.getByRole('dialog'), 'Install').click();
  await button(bar, /Acme 74%/).click();
  const meters = page.getByRole('dialog', { name: 'Quota meters' });
  await expect(meters.getByRole('meter', { name: 'Acme, 5 hours' })).toHaveAttribute('aria-valuenow', '25');
  await expect(meters).toContainText('Resets in 2h');
  await look(page, 'meters');
  await page.keyboard.press('Escape');

  await test.step('it is read again when it is due, but not while the page is hidden', async () => {
    const show = (value: string) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'visibilityState', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
      }, value);
    await show('hidden');
    const [before, pulses] = [count('meter/read'), count('daemon/status')];
    await page.clock.runFor(31_000);
    await expect.poll(() => count('daemon/status')).toBeGreaterThan(pulses);
    expect(count('meter/read')).toBe(before);
    await show('visible');
    await expect.poll(() => count('meter/read')).toBe(before + 1);
    await expect(async () => {
      await page.clock.runFor(5000);
      expect(count('meter/read')).toBeGreaterThan(before + 1);
    }).toPass({ intervals: [50], timeout: 30_000 });
  });
  await button(line(page, 'Acme'), 'Remove').click();
  await button(page.getByRole('dialog'), 'Remove').click();
  await expect(bar).not.toContainText('Acme');

  world.agent([{ do: [{ write: { path: 'a.txt', text: 'new\n' } }, { cost: 1.25 }, { say: 'Done.' }] }]);
  await world.sh('flowsmith run "Renew the file"', { exits: 3 });
  await bar.getByRole('link', { name: '$1.25 today' }).click();
  await expect(
    page.getByRole('region', { name: 'By agent' }).getByRole('row', { name: /scripted/ }),
  ).toContainText('$1.25');
  await button(bar, '1 agent').click();
  await expect(page.getByRole('dialog', { name: 'Agents' })).toContainText('scripted');
  await look(page, 'usage');
  await page.keyboard.press('Escape');

  const { worktrees } = await world.call('run/control', { run: 'r1', action: { type: 'abort' } });
  const path = worktrees[0]?.path ?? '';
  await visit(page, 'Storage');
  await expect(page.getByText('No run of that age')).toBeVisible();
  await pick(page, 'Runs that ended', 'At any time');
  await expect(line(page, 'Renew the file')).toContainText(path);
  expect(existsSync(path)).toBe(true);
  await look(page, 'storage');
  await button(page, 'Remove the worktrees').click();
  await button(page.getByRole('dialog'), 'Remove the worktrees').click();
  await expect(page.getByText('Cleaned 1 run')).toBeVisible();
  expect(existsSync(path)).toBe(false);

  await expect(page.getByRole('row', { name: 'Kept for undo' })).toContainText(/[1-9].*kB/);
  await page.getByRole('switch', { name: 'Delete their logs too' }).click();
  await expect(line(page, 'Renew the file')).toContainText('of logs');
  await button(page, 'Remove worktrees and logs').click();
  await button(page.getByRole('dialog'), 'Remove worktrees and logs').click();
  await expect(page.getByText('has a worktree or logs')).toBeVisible();

  const file = join(world.root, 'all my data.jsonl');
  await page.getByRole('textbox', { name: 'File or folder' }).fill(file);
  await button(page, 'Export everything').click();
  await expect(page.getByText('flowsmith import --from')).toContainText('all my data.jsonl');
  expect(existsSync(file)).toBe(true);
  await look(page, 'exported');
  await button(page, 'Export everything').click();
  await expect(page.getByRole('alert').filter({ hasText: 'exists already' })).toBeVisible();
});

test.describe('with real Claude Code', () => {
  test.use({ agents: ['claude'] });

  test('skills, models, servers, plugins and a stored session', async ({ page, world }) => {
    const shop = join(world.root, 'shop');
    const skill = (name: string, about: string) =>
      `---\nname: ${name}\ndescription: ${about}\n---\n# ${name}\n\nRead the **whole** change first.\n`;
    world.write(`${shop}/review/SKILL.md`, skill('review', 'Reviews a change for faults'));
    world.write(`${shop}/hello/skills/greet/SKILL.md`, skill('greet', '用中文问候'));
    world.write(`${shop}/hello/.claude-plugin/plugin.json`, '{"name": "hello", "version": "1.0.0"}');
    const plugins = [{ name: 'hello', source: './hello', description: 'Greets people' }];
    world.write(
      `${shop}/.claude-plugin/marketplace.json`,
      JSON.stringify({ name: 'shop', owner: { name: 'test' }, plugins }),
    );
    await world.model.on('router', [{ say: 'It maps paths to handlers.' }]);
    await world.sh(`
      claude -p "Explain the router"
      claude plugin marketplace add ../shop
      claude mcp add -s user broken -- false
      claude mcp add -t http web "$ANTHROPIC_BASE_URL/mcp"`);
    const asked = (await world.model.requests()).length;
    await world.call('workspace/create', { isolation: 'none', folders: [world.repo] });
    await world.open('/settings/skills');

    await test.step('a skill is read, installed and removed', async () => {
      const copy = join(world.repo, '.claude/skills/review/SKILL.md');
      await pick(page, 'Workspace', 'api');
      await page.getByRole('radio', { name: 'Market' }).click();
      await enter(page, 'Catalogues', shop);
      await expect(line(page, 'greet')).toBeVisible();
      await page.getByRole('searchbox', { name: 'Search the catalogues' }).fill('faults');
      await expect(line(page, 'greet')).toBeHidden();
      await button(line(page, 'review'), 'Preview').click();
      const dialog = page.getByRole('dialog', { name: 'review' });
      await expect(dialog).toContainText('Read the whole change first.');
      await expect(dialog.getByRole('checkbox', { name: 'Claude Code' })).toBeChecked();
      await dialog.getByRole('radio', { name: 'Only api' }).click();
      await look(page, 'preview');
      await button(dialog, 'Install').click();
      await expect(line(page, 'review').getByRole('status')).toContainText('Installed');
      expect(existsSync(copy)).toBe(true);
      await look(page, 'market');
      await page.getByRole('radio', { name: 'On disk' }).click();
      await expect(line(page, '/review')).toContainText('Read by Claude Code');
      await look(page, 'skills');
      await page.getByRole('radio', { name: 'Market' }).click();
      await button(line(page, 'review'), 'Remove').click();
      await button(page.getByRole('dialog'), 'Remove').click();
      await expect(line(page, 'review').getByRole('status')).toContainText('Removed');
      expect(existsSync(copy)).toBe(false);
    });

    await test.step('a model is added and removed', async () => {
      await visit(page, 'Models');
      await expect(page.getByText('Default', { exact: true })).toBeVisible();
      await enter(page, 'The model’s id', 'house-model');
      await expect(line(page, 'house-model')).toContainText('Added by you');
      expect((await world.call('model/list', { agent: 'claude', refresh: false })).added).toEqual([
        'house-model',
      ]);
      await look(page, 'models');
      await button(line(page, 'house-model'), 'Remove').click();
      await expect(line(page, 'house-model')).toBeHidden();
    });

    await test.step('a plugin is installed, and a sign-in runs in the terminal', async () => {
      await visit(page, 'Plugins');
      await button(line(page, 'hello@shop'), 'Install').click();
      await expect(button(line(page, 'hello@shop'), 'Uninstall')).toBeVisible();
      await look(page, 'plugins');
      await visit(page, 'MCP servers');
      await expect(line(page, 'broken').getByRole('code')).toHaveText('false');
      await expect(line(page, 'web')).toBeHidden();
      await pick(page, 'Workspace', 'api');
      await button(line(page, 'web'), 'Sign in').click();
      await expect(page.locator('.xterm-rows')).toContainText('web');
      await look(page, 'mcp');
      await button(page, /^Close claude/).click();
    });

    await visit(page, 'Import');
    await expect(line(page, 'Explain the router')).toContainText('Claude Code');
    await look(page, 'import');
    await button(line(page, 'Explain the router'), 'Import').click();
    await expect(page).toHaveURL(/\/s\/s\d+$/);
    await expect(page.getByText('It maps paths to handlers.')).toBeVisible();
    expect(await world.model.requests()).toHaveLength(asked);
  });
});

test('on a phone, the list leads to each pane, and none is wider than the screen', async ({
  page,
  world,
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  world.agent([{ do: [{ cost: 0.4 }, { say: 'Done.' }] }]);
  await world.sh('flowsmith chat Hello');
  await world.open('/settings', { language: 'zh', theme: 'dark' });
  const panes = page.getByRole('navigation', { name: '设置' }).getByRole('link');
  await expect(panes).toHaveCount(20);
  await look(page, 'phone');
  for (const [index, name] of (await panes.allInnerTexts()).entries()) {
    await panes.nth(index).click();
    const pane = page.getByRole('region', { name: `${name}设置` });
    await expect(pane).toBeVisible();
    await expect(pane.getByRole('status', { name: '加载中…' })).toHaveCount(0);
    if (name === '智能体') await button(pane, /^scripted/).click();
    expect(await pane.evaluate((it) => it.scrollWidth - it.clientWidth), name).toBe(0);
    await look(page, `phone-${index}`);
    await page.goBack();
  }
});
