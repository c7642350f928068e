// The Project page: set-up, routing, audit and doctor. These worlds have no model, so routing goes by words.

import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { conversation, openInPlace, say } from './chatting';
import { look } from './launching';
import { expect, shoot, test } from './world';

const MARKUP = '<img src=x onerror=alert(1)>';

const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });
const line = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('group', { name, exact: true });
const section = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const fact = (page: Page, name: string) => page.locator(`dt:text-is("${name}") + dd`);

test.describe(() => {
  test.use({ agents: ['claude', 'codex'] });

  test('the set-up writes what it showed, in the person’s own checkout, and takes it back', async ({
    world,
    page,
  }) => {
    const own = '{ "model": "opus" }\n';
    const [settings, dialog] = [join(world.repo, '.claude/settings.json'), page.getByRole('dialog')];
    const [local, exclude] = [
      join(world.repo, '.claude/settings.local.json'),
      join(world.repo, '.git/info/exclude'),
    ];
    const excluded = readFileSync(exclude, 'utf8');
    world.write(settings, own);
    world.write('src/cart.py', 'total = 0\n');
    await world.sh('git add -A; git commit -qm more');
    await world.call('workspace/create', { isolation: 'worktree', folders: [world.repo] });
    await world.open('/project');
    await expect(fact(page, 'Folder')).toHaveText(world.repo);
    await expect(fact(page, 'Languages')).toContainText('Python');
    await expect(fact(page, 'Checks')).toHaveText('sh test.sh');
    await expect(line(page, '.claude/settings.json')).toContainText('Update');
    await expect(line(page, '.claude/settings.local.json')).toContainText('Create');
    await expect(line(page, '.git/info/exclude')).toBeVisible();
    await expect(line(page, '.codex/hooks.json')).toContainText('Create');
    await expect(line(page, '.claude/skills/')).toContainText('healer/SKILL.md');
    await shoot(page, 'setup');
    await page.getByRole('checkbox', { name: 'Codex' }).click();
    await expect(line(page, '.codex/hooks.json')).toBeHidden();

    world.write('CLAUDE.md', '# Rules\n');
    await button(page, 'Apply').click();
    await expect(page.getByRole('alert')).toContainText('changed since the plan was shown');
    expect(await world.sh('git status --porcelain')).toBe('?? CLAUDE.md');
    await expect(line(page, 'CLAUDE.md')).toContainText('Update');
    await button(page, 'Apply').click();
    await expect(page.getByText('There is nothing to write')).toBeVisible();
    expect(readFileSync(settings, 'utf8')).toContain('hook claude');
    expect(readFileSync(local, 'utf8')).toContain('hook claude');
    expect(await world.sh('git status --porcelain -uall')).not.toContain('settings.local.json');
    expect(existsSync(join(world.repo, '.codex'))).toBe(false);
    await shoot(page, 'setup-applied');

    await button(page, 'Remove…').click();
    await expect(line(dialog, '.claude/settings.json')).toBeVisible();
    await expect(line(dialog, '.claude/settings.local.json')).toContainText('Delete');
    await look(page, 'setup-remove');
    await button(dialog, 'Remove').click();
    await expect(page.getByText('The set-up was removed')).toBeVisible();
    expect(await world.sh('git status --porcelain')).toBe('?? CLAUDE.md');
    expect(existsSync(local)).toBe(false);
    expect(readFileSync(exclude, 'utf8')).toBe(excluded);

    await button(page, 'Gate settings').click();
    await page.getByRole('switch', { name: 'Memory first' }).click();
    await expect(page.getByRole('switch', { name: 'Memory first' })).not.toBeChecked();
    await expect
      .poll(() => readFileSync(join(world.home, 'config.yaml'), 'utf8'))
      .toMatch(/memory_first"?: false/);
  });
});

test('a first folder opens on its set-up', async ({ world, page }) => {
  await world.open('/project');
  await button(page, 'Open a folder').click();
  await page.getByRole('textbox', { name: 'Folder' }).fill(world.repo);
  await button(page.getByRole('dialog'), 'Open api').click();
  await expect(fact(page, 'Folder')).toHaveText(world.repo);
  await expect(page).toHaveURL(/\/project\?in=/);
});

test('routing plots what is known, learns a role, and chooses for a run and a chat', async ({
  world,
  page,
}) => {
  const [config, folder] = [join(world.home, 'config.yaml'), world.repo];
  world.write(config, `${readFileSync(config, 'utf8')}\nrouting: { pins: { reviewer: codex } }\n`);
  world.agent([{ do: [{ write: { path: 'a.txt', text: 'new\n' } }, { cost: 0.4 }, { say: 'Done.' }] }]);
  const workspace = await openInPlace(world);
  await world.open(`/w/${workspace}`);
  const pickAuto = async (within: Page | Locator) => {
    await button(within, /^Agent: /).click();
    await page.getByRole('menuitemradio', { name: /^Auto/ }).click();
  };

  const dialog = page.getByRole('dialog');
  await button(page.getByRole('main'), 'New run').click();
  await pickAuto(dialog);
  await dialog.getByRole('textbox', { name: 'Task' }).fill('Write unit tests for the parser');
  await expect(dialog).toContainText(/Routing chooses scripted.*test/);
  await look(page, 'auto-run');
  await button(dialog, /^Start/).click();
  await expect(page).toHaveURL(/\/r\/r1/);
  await world.sh('flowsmith wait r1 || flowsmith approve g1; flowsmith wait r1');

  const teach = (task: string, agent: string, failed: boolean) =>
    world.call('route/learn', { folder, task, agent, failed });
  for (let n = 0; n < 7; n++) await teach(`Style the ${MARKUP} button`, 'claude', n === 0);
  for (let n = 0; n < 3; n++) await teach('Migrate the orders table', 'codex', true);
  await page.keyboard.type('gp');
  await page.getByRole('link', { name: 'Routing' }).click();
  const row = (agent: string) => page.getByRole('row', { name: agent }).getByRole('cell');
  await expect(row('Claude Code')).toContainText(['7', '6', '1', '86% (49%–97%)', 'Not known']);
  await expect(row('scripted')).toContainText(['1', '1', '0', '100% (21%–100%)', '$0.40']);
  const plot = page.getByRole('img', { name: /^A plot/ });
  await expect(plot.locator('rect')).toHaveCount(1);
  await expect(plot.getByText('No cost reported')).toHaveCount(2);
  await expect(plot.locator('[data-few=true] circle')).toHaveCount(2);
  await expect(plot.locator('[data-few=false] circle')).toHaveCount(1);
  await expect(section(page, 'Breakers and pins').getByRole('group', { name: 'Codex' })).toContainText(
    /3 failures in a row.*Passed over/,
  );
  await expect(line(page, 'Reviewer')).toContainText('CodexPinned');
  await expect(line(section(page, 'Patterns'), `Style the ${MARKUP} button`)).toContainText('6 of 7');
  await expect(page.getByRole('main').locator('img')).toHaveCount(0);

  await page.getByRole('textbox', { name: 'Task' }).fill('Tune the zorblax');
  await page.keyboard.press('Enter');
  await expect(fact(page, 'Role')).toContainText('By words alone');
  await expect(fact(page, 'Role')).not.toContainText('Security auditor');
  await button(page, 'Correct the role').click();
  await page.getByRole('menuitem', { name: 'Security auditor' }).click();
  await expect(fact(page, 'Role').getByRole('strong')).toHaveText('Security auditor');
  await expect(button(page, 'Correct the role')).toBeFocused();
  await expect(line(page, 'Tune the zorblax')).toContainText('taught');
  await look(page, 'routing');

  await button(page, 'Consolidate').click();
  await button(dialog, 'Consolidate').click();
  await expect(section(page, 'Patterns')).toContainText('4 kept');
  const other = await world.makeRepo('other');
  await button(page, 'Transfer').click();
  await page.getByRole('menuitem', { name: /^To a project/ }).click();
  await dialog.getByRole('textbox').fill(other);
  await button(dialog, 'Copy').click();
  await expect(section(page, 'Patterns')).toContainText('4 of 4 copied');
  expect((await world.call('route/ask', { folder: other, task: 'Tune the zorblax' })).role).toBe(
    'security-auditor',
  );
  await shoot(page, 'routing-below');

  await page.keyboard.press('c');
  await pickAuto(page);
  await say(page, 'Write unit tests for the cart');
  await expect(conversation(page)).toContainText(/Routed to scripted as tester work.*Done\./);
  await shoot(page, 'auto-chat');
});

test('the audit and the doctor show a fix before they make it, and a task starts nothing', async ({
  world,
  page,
}) => {
  const [dialog, agents] = [page.getByRole('dialog'), join(world.repo, 'AGENTS.md')];
  world.write('CLAUDE.md', `# Rules\n\nPrices are in cents.\n`);
  world.write('.flowsmith/config.yaml', 'checks: []\n');
  await world.sh('git add -A; git commit -qm rules');
  await openInPlace(world);
  await world.open('/project/audit');
  const alone = line(page, 'Only Claude Code has instructions');
  await expect(alone).toBeVisible();
  await shoot(page, 'audit');
  await button(alone, 'Fix…').click();
  await expect(dialog).toContainText('+Read [CLAUDE.md]');
  await look(page, 'audit-fix');
  expect(existsSync(agents)).toBe(false);
  await button(dialog, 'Fix').click();
  await expect(page.getByText('Done: Point from AGENTS.md')).toBeVisible();
  await expect(alone).toBeHidden();
  expect(readFileSync(agents, 'utf8')).toContain('Read [CLAUDE.md]');

  await button(line(page, 'The project has no checks'), 'Put in a new run…').click();
  await expect(dialog.getByRole('textbox', { name: 'Task' })).toHaveValue(/^Find the commands that test/);
  await expect(button(dialog, /^Start/)).toBeEnabled();
  await button(dialog, 'Cancel').click();
  expect(JSON.parse(await world.sh('flowsmith status --json'))).toMatchObject({ runs: [] });

  const token = join(world.home, 'owner.token');
  chmodSync(token, 0o644);
  await page.keyboard.type('g4');
  const disk = line(section(page, 'Needs attention'), 'Disk');
  await expect(disk).toContainText('open to other users');
  await expect(line(section(page, 'The rest'), 'Git').first()).toContainText('OK');
  await shoot(page, 'doctor');
  await button(disk, 'Fix…').click();
  await expect(dialog).toContainText(`${token} is open to other usersThis closes`);
  await shoot(page, 'doctor-fix');
  expect(statSync(token).mode & 0o077).not.toBe(0);
  await button(dialog, 'Fix').click();
  await expect(page.getByText(/^Done: Close/)).toBeVisible();
  await expect(disk).toBeHidden();
  expect(statSync(token).mode & 0o077).toBe(0);
});
