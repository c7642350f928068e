import { existsSync, readFileSync } from 'node:fs';
import { accessible, expect, shoot, test } from './world';

test('a first visit shows the agents, and the demo runs to a merge', async ({ page, world }) => {
  await world.open();
  await expect(page.getByRole('region', { name: 'Agents on this machine' })).toContainText('scripted');
  await accessible(page);
  await shoot(page, 'welcome');

  await page.getByRole('button', { name: 'Start the demo' }).click();
  await expect(page).toHaveURL(/\/r\/r1$/);
  await expect(page).toHaveTitle(/^\(1\) /);
  await page.getByRole('link', { name: 'Home' }).click();
  const waiting = page.getByRole('region', { name: 'Waiting for you' });
  await expect(waiting).toContainText('Verified');
  await accessible(page);
  await shoot(page, 'home-waiting');
  await waiting.getByRole('button', { name: /^Approve/ }).click();
  await expect(page.getByRole('group', { name: 'Merged', exact: true })).toContainText('1 run');
  await expect(waiting).toContainText('Nothing waits for you');
  await shoot(page, 'home-after-demo');
  await page.getByRole('button', { name: 'Choose a repository' }).click();
  await expect(page.getByRole('dialog', { name: 'New workspace' })).toBeVisible();
});

test('a workspace is made, grown, pinned, renamed, archived and restored', async ({ page, world }) => {
  await world.makeRepo('前端 web');
  await world.makeRepo('docs', { '.flowsmith/config.yaml': 'setup: echo ready > ready.txt\n' });
  await world.open();
  await page.getByRole('button', { name: 'Choose a repository' }).click();
  const dialog = page.getByRole('dialog', { name: 'New workspace' });
  await dialog.getByRole('textbox', { name: 'Folder' }).fill(`${world.root}/missing/`);
  await expect(dialog.getByRole('alert')).toContainText('missing');
  await dialog.getByRole('textbox', { name: 'Folder' }).fill(`${world.root}/`);
  await dialog.getByRole('checkbox', { name: 'Choose api' }).click();
  await dialog.getByRole('checkbox', { name: 'Choose 前端 web' }).click();
  await accessible(page);
  await shoot(page, 'new-workspace');
  await dialog.getByRole('textbox', { name: 'Name' }).fill('Paging');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Paging');

  const choose = async (name: string) => {
    await page.getByRole('main').getByRole('button', { name: 'More actions' }).click();
    await page.getByRole('menuitem', { name }).click();
  };
  await choose('Add a project');
  await page.getByRole('checkbox', { name: 'Choose docs' }).click();
  await page.getByRole('button', { name: 'Add', exact: true }).click();
  const trust = page.getByRole('dialog', { name: 'Trust docs?' });
  await expect(trust).toContainText('echo ready > ready.txt');
  await trust.getByRole('button', { name: 'Trust' }).click();
  await expect(page.getByRole('region', { name: 'Projects' })).toContainText('docs');
  const [{ folder }] = await world.call('workspace/list');
  await expect.poll(() => existsSync(`${folder}/docs/ready.txt`)).toBe(true);
  await expect(page.getByText('Setting up')).toBeHidden();

  await choose('Pin');
  await expect(page.getByRole('img', { name: 'Pinned' })).toBeVisible();
  await choose('Rename the workspace');
  await page.getByRole('textbox', { name: 'Name' }).fill('分页 <b>');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('分页 <b>');
  await accessible(page);
  await shoot(page, 'workspace');

  world.write(`${folder}/api/a.txt`, 'mine\n');
  await choose('Archive the workspace');
  await page.getByRole('dialog').getByRole('button', { name: 'Archive' }).click();
  await expect(page.getByText('This workspace is archived.', { exact: true })).toBeVisible();
  await expect.poll(() => existsSync(`${folder}/api`)).toBe(false);
  await page.getByRole('main').getByRole('button', { name: 'Restore' }).first().click();
  await expect(page.getByRole('region', { name: 'Changes' })).toContainText('a.txt');
  expect(readFileSync(`${folder}/api/a.txt`, 'utf8')).toBe('mine\n');
});

test('a folder opens in place, and in an editor', async ({ page, world }) => {
  world.write(`${world.root}/editors/zed`, '#!/bin/sh\nprintf %s "$1" > "$ROOT/opened"\n');
  await world.sh('chmod +x ../editors/zed');
  world.env.PATH += `:${world.root}/editors`;
  await world.restart();
  await world.open();
  await page.keyboard.press('Control+k');
  await page.keyboard.type('folder in place');
  await page.keyboard.press('Enter');
  await page.getByRole('textbox', { name: 'Folder' }).fill(`"${world.repo}" `);
  await page.getByRole('button', { name: 'Open api' }).click();
  await page.getByRole('button', { name: 'Open in an editor' }).click();
  await page.getByRole('menuitem', { name: 'Open in Zed' }).click();
  await expect.poll(() => world.sh('cat ../opened || true')).toBe(world.repo);
});

test('a failed run waits on Home, a moved repository is located, and a terminal’s edit shows', async ({
  page,
  world,
}) => {
  world.agent([{ do: [{ say: 'Nothing to do.' }] }]);
  await world.call('workspace/create', {
    isolation: 'none',
    folders: [world.repo],
    name: 'long name '.repeat(9),
  });
  await world.sh('flowsmith run "Change nothing at all, and take many words to say so"', { exits: 1 });
  await page.setViewportSize({ width: 800, height: 700 });
  await world.open();
  const waiting = page.getByRole('region', { name: 'Waiting for you' });
  await waiting.getByRole('link', { name: /Change nothing/ }).click();
  await expect(page.getByRole('heading', { level: 1 })).toBeInViewport({ ratio: 1 });
  await shoot(page, 'narrow');
  await page.goBack();
  await waiting.getByRole('button', { name: 'Dismiss r1' }).click();
  await expect(waiting).toContainText('Nothing waits for you');

  await world.sh('mv api moved', { cwd: world.root });
  await world.open('/w/w1/changes');
  await page.getByRole('button', { name: 'Locate it' }).click();
  await page.getByRole('textbox', { name: 'Folder' }).fill(`${world.root}/moved`);
  await page.getByRole('button', { name: 'Use moved' }).click();
  await expect(page.getByText('is no longer there')).toBeHidden();

  await page.getByRole('button', { name: 'Terminal', exact: true }).click();
  await expect(page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused();
  await page.keyboard.type('echo typed-$((6*7)) > new.txt\n');
  await expect(page.getByRole('region', { name: 'Diffs' })).toContainText('typed-42');
});

test('the keyboard reaches everything, and the theme and language last', async ({ page, world }) => {
  await world.call('workspace/create', { isolation: 'none', folders: [world.repo] });
  await world.sh('flowsmith chat "Explain the retry policy"');
  // The chat comes late, when the focus has been put elsewhere.
  const late = Promise.withResolvers<void>();
  await page.route('**/assets/Chat-*.js', (route) => late.promise.then(() => route.continue()));
  await world.open();
  await expect(page.getByRole('region', { name: 'Recent chats' })).toContainText('retry policy');
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/\/s\/s1$/);

  const run = async (words: string, option: RegExp) => {
    await page.keyboard.press('Control+k');
    await page.keyboard.type(words);
    await expect(page.getByRole('option', { name: option, selected: true })).toBeVisible();
    await page.keyboard.press('Enter');
  };
  await run('credential', /Settings: Credentials/);
  await expect(page).toHaveURL(/\/settings\/credentials$/);
  await run('go home', /Go to Home/);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Home');
  await page.keyboard.press('Shift+?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText('New run');
  await accessible(page);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();
  await page.keyboard.press('Control+k');
  await expect(page.getByRole('option', { name: /retry policy/ })).toBeVisible();
  await accessible(page);
  await shoot(page, 'palette');
  await page.keyboard.press('Escape');
  await run('RETRY', /retry policy/);
  await expect(page).toHaveURL(/\/s\/s1/);
  const handle = page.getByRole('separator', { name: 'Resize the sidebar' });
  await handle.hover();
  await page.mouse.down();
  await page.mouse.move(300, 400);
  await page.mouse.up();
  late.resolve();
  await expect(page.getByRole('textbox', { name: 'Message' })).toBeVisible();
  await page.keyboard.press('ArrowRight');
  await run('dark', /dark theme/);
  await run('中文', /简体中文/);
  await page.reload();
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await expect(page.getByRole('link', { name: '首页' })).toBeVisible();
  expect((await page.getByRole('navigation', { name: '导航' }).boundingBox())?.width).toBe(316);
});

test('a lost connection shows, and mends itself', async ({ page, world }) => {
  await world.sh('flowsmith run "Mend the paging"', { exits: 3 });
  await world.open();
  const waiting = page.getByRole('region', { name: 'Waiting for you' });
  await expect(waiting).toContainText('Mend the paging');
  await world.kill();
  await expect(page.getByText('The connection is lost')).toBeVisible();
  await expect(waiting).toContainText('Mend the paging');
  await shoot(page, 'lost');
  await waiting.getByRole('button', { name: /^Approve/ }).click();
  await world.start();
  await expect(page.getByText('The connection is lost')).toBeHidden();
  await expect.poll(() => world.sh('git show main:a.txt')).toBe('new');

  await world.sh('flowsmith open --sign-out');
  await page.reload();
  await expect(page.getByText('Open the cockpit from your terminal')).toBeVisible();
  await accessible(page);
  await shoot(page, 'signed-out');
});

test('notifications come only while the window is not focused', async ({ page, world }) => {
  await page.addInitScript(`
    window.shown = [];
    window.isFocused = true;
    document.hasFocus = () => isFocused;
    window.Notification = class {
      static permission = 'granted';
      constructor(title, { body }) { window.last = this; shown.push(title + ': ' + body); }
      close() {}
    };`);
  await world.call('workspace/create', { isolation: 'none', folders: [world.repo] });
  await world.open();
  await world.sh('flowsmith run "While looking"', { exits: 3 });
  await expect(page).toHaveTitle(/^\(1\) /);
  await page.evaluate(`isFocused = false; dispatchEvent(new Event('blur'))`);
  await world.sh('flowsmith run "While away"', { exits: 3 });
  await expect.poll(() => page.evaluate('shown')).toEqual(['api · Ready for review: While away']);
  await page.evaluate('last.onclick()');
  await expect(page).toHaveURL(/\/r\/r2$/);
});

test('on a phone, what waits comes first and can be answered', async ({ page, world }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await world.call('workspace/create', { isolation: 'worktree', folders: [world.repo] });
  await world.sh('flowsmith run "Mend the paging"', { exits: 3 });
  await world.open();
  const approve = page.getByRole('button', { name: /^Approve/ });
  await expect(approve).toBeInViewport();
  await accessible(page);
  await shoot(page, 'phone-home');
  await approve.click();
  await expect.poll(() => world.sh('git show main:a.txt')).toBe('new');
  await page.getByRole('link', { name: 'Workspaces' }).click();
  await expect(page.getByRole('group', { name: 'api' })).toBeVisible();
  await accessible(page);
  await shoot(page, 'phone-workspaces');
});
