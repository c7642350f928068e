// Reviewing a workspace's changes: reading, marking and commenting, then sending, discarding and merging.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { accessible, expect, shoot, test, type World } from './world';

const filler = (from: number, count: number) =>
  Array.from({ length: count }, (_, at) => `export const LIMIT_${from + at} = ${from + at};\n`).join('');

const ORDERS = `import { db } from '../db';

/** The orders of one customer, newest first. */
export async function listOrders(customer: string): Promise<Order[]> {
  const rows = await db.query('select * from orders where customer = $1', [customer]);
  return rows.map(toOrder);
}

${filler(9, 70)}export const VERSION = 1;
${filler(80, 10)}`;

const PAGED = ORDERS.replace('(customer: string)', '(customer: string, page = 0)')
  .replace(
    "  const rows = await db.query('select * from orders where customer = $1', [customer]);",
    "  const offset = page * PAGE_SIZE;\n  const rows = await db.query('select * from orders where customer = $1 limit $2 offset $3', [customer, PAGE_SIZE, offset]);",
  )
  .replace('VERSION = 1', 'VERSION = 2');

const PAGING = 'export const PAGE_SIZE = 50;\n\n// 每页的最大条数\nexport const MAX_PAGE_SIZE = 500;\n';

/** Gives the worktree of each repository. */
async function workspace(world: World, ...folders: string[]): Promise<string[]> {
  const { projects } = await world.call('workspace/create', {
    name: 'Paging',
    isolation: 'worktree',
    folders,
  });
  await expect.poll(async () => (await world.call('workspace/list'))[0]?.preparing).toBe(false);
  return projects.map(({ path }) => path);
}

async function paging(world: World): Promise<string> {
  world.write('src/api/orders.ts', ORDERS);
  await world.sh('git add -A; git commit -qm orders');
  const [tree = ''] = await workspace(world, world.repo);
  world.write(join(tree, 'src/api/orders.ts'), PAGED);
  world.write(join(tree, 'src/api/paging.ts'), PAGING);
  return tree;
}

const diffs = (page: Page) => page.getByRole('region', { name: 'Diffs' });
const header = (page: Page, path: string) => diffs(page).getByRole('group', { name: path, exact: true });
const number = (page: Page, line: string) =>
  page.getByRole('button', { name: `Comment on ${line}`, exact: true });
const comment = (page: Page, lines: string) =>
  page.getByRole('group', { name: `Comment: ${lines}`, exact: true });
const comeBack = (page: Page) => page.evaluate(() => dispatchEvent(new Event('focus')));
const top = async (locator: Locator) => (await locator.boundingBox())?.y;

async function write(page: Page, text: string): Promise<void> {
  await expect(page.getByRole('textbox', { name: 'Comment', exact: true })).toBeFocused();
  await page.keyboard.insertText(text);
  await page.keyboard.press('Control+Enter');
}

async function choose(within: Page | Locator, page: Page, menu: string, item: string): Promise<void> {
  await within.getByRole('button', { name: menu }).click();
  await page.getByRole('menuitem', { name: item }).click();
}

test('marks and comments outlast a reload and an edit, and the comments reach the agent', async ({
  world,
  page,
}) => {
  const tree = await paging(world);
  await world.open('/w/w1/changes');
  await expect(diffs(page).locator('span', { hasText: /^async$/ })).toHaveCount(2);
  const signature = diffs(page).locator('code', { hasText: 'page = 0' });
  await expect(signature.locator('mark')).toHaveText([', page = ', '0']);

  await number(page, 'added line 5').hover();
  await page.mouse.down();
  await number(page, 'added line 6').hover();
  await page.mouse.up();
  await write(page, 'Refuse a negative page.');
  await expect(comment(page, 'Lines 5–6')).toContainText('Refuse a negative page.');

  await page.getByRole('button', { name: 'Show 20 more lines below' }).first().click();
  await number(page, 'line 20').click();
  await write(page, 'Is this one used?');
  await accessible(page);
  await shoot(page, 'changes-unified');

  await page.getByRole('radio', { name: 'Split' }).click();
  await expect
    .poll(() => top(number(page, 'removed line 4')))
    .toBe(await top(number(page, 'added line 4').first()));
  await diffs(page).press('Enter');
  for (const key of ['ArrowLeft', 'ArrowDown', 'ArrowDown', 'Shift+ArrowDown', 'Enter'])
    await page.keyboard.press(key);
  await write(page, 'Keep this');
  await comment(page, 'Old lines 3–4').getByRole('button', { name: 'Edit the comment' }).click();
  await write(page, ' signature too.');
  await accessible(page);
  await shoot(page, 'changes-split');

  await page.keyboard.press('n');
  await expect(page.getByRole('treeitem', { name: /paging\.ts/, selected: true })).toBeVisible();
  await page.keyboard.press('v');
  await expect(page.getByText('1 / 2 viewed')).toBeVisible();
  await page.reload();
  await expect(header(page, 'src/api/paging.ts').getByRole('checkbox')).toBeChecked();
  await expect(
    header(page, 'src/api/paging.ts').getByRole('button', { expanded: false }).first(),
  ).toContainText('paging');
  await expect(comment(page, 'Line 20')).toContainText('Is this one used?');

  world.write(
    join(tree, 'src/api/orders.ts'),
    `// Orders.\n${PAGED.replace('page * PAGE_SIZE', 'page * 50')}`,
  );
  world.write(join(tree, 'src/api/paging.ts'), PAGING.replace('500', '200'));
  await comeBack(page);
  await expect(page.getByText('0 / 2 viewed')).toBeVisible();
  await expect(comment(page, 'Lines 5–6')).toContainText('Outdated');
  await expect(comment(page, 'Line 21')).toContainText('Is this one used?');
  await accessible(page);
  await shoot(page, 'changes-outdated');

  await page.getByRole('textbox', { name: 'Add a note' }).fill('Nearly there.');
  await page.getByRole('button', { name: 'Send to agent' }).click();
  await expect(page).toHaveURL(/\/s\/s1$/);
  await expect.poll(() => world.prompts().length).toBe(1);
  for (const part of [
    'Nearly there.',
    'Project api, file `src/api/orders.ts`, lines 5-6 (new side), which has changed since this comment:',
    '+  const offset = page * PAGE_SIZE;',
    'line 21 (new side):\n```diff\n export const LIMIT_19 = 19;\n```\nIs this one used?',
    'lines 3-4 (old side):',
    'Keep this signature too.',
  ])
    expect(world.prompts()[0]?.prompt).toContain(part);

  await page.goBack();
  await expect(page.getByRole('treeitem', { name: /a\.txt/ })).toBeVisible();
  await expect(page.getByRole('group', { name: 'Feedback' })).toBeHidden();
});

test('two projects are discarded from, restored, updated and merged', async ({ world, page }) => {
  const web = await world.makeRepo('web');
  const [apiTree = '', webTree = ''] = await workspace(world, world.repo, web);
  await world.open('/w/w1/changes');
  await expect(page.getByText('No changes')).toBeVisible();
  await shoot(page, 'changes-empty');
  world.write(join(apiTree, 'a.txt'), 'paged\n');
  world.write(join(webTree, "页面/it's new.md"), '# Orders\n');
  await world.sh('echo more > b.txt; git add -A; git commit -qm more');
  await page.getByRole('button', { name: 'Refresh the changes' }).click();
  await expect(page.getByRole('treeitem')).toHaveText([/api/, /a\.txt/, /web/, /页面/, /it's new\.md/]);
  await accessible(page);
  await shoot(page, 'changes-projects');

  await choose(header(page, 'a.txt'), page, 'Actions on the file', 'Comment on the file');
  await write(page, 'Is it needed?');
  await choose(header(page, 'a.txt'), page, 'Actions on the file', 'Discard its changes');
  await page.getByRole('dialog').getByRole('button', { name: 'Discard' }).click();
  await expect(header(page, 'a.txt')).toBeHidden();
  expect(readFileSync(join(apiTree, 'a.txt'), 'utf8')).toBe('old\n');
  await expect(comment(page, 'The whole file')).toContainText('Outdated');
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(comment(page, 'The whole file')).not.toContainText('Outdated');
  await page.getByRole('button', { name: 'Delete the comment' }).click();
  await expect(diffs(page).getByText('paged')).toBeVisible();

  await choose(page, page, 'More actions on the changes', 'Discard all changes in web');
  await page.getByRole('dialog').getByRole('button', { name: 'Discard' }).click();
  await expect(diffs(page).getByText('Orders')).toBeHidden();
  await choose(page, page, 'More actions on the changes', 'Undo the last discard');
  await expect(diffs(page).getByText('Orders')).toBeVisible();

  await page.getByRole('button', { name: 'Update (1 commit behind)' }).click();
  await expect(page.getByText('The workspace was updated')).toBeVisible();
  expect(readFileSync(join(apiTree, 'b.txt'), 'utf8')).toBe('more\n');

  await page.getByRole('button', { name: 'Merge', exact: true }).click();
  await page.getByRole('dialog').getByRole('textbox').first().fill('Page the orders');
  await page.getByRole('dialog').getByRole('button', { name: 'Run the checks' }).click();
  await page.getByRole('button', { name: 'Approve and merge' }).click();
  await expect.poll(() => world.sh('git log -1 --format=%s', { cwd: web })).toBe('Page the orders');
  await expect.poll(() => world.sh('git show main:a.txt')).toBe('paged');
});

test('a comment on a run that has stopped sets its agent going again', async ({ world, page }) => {
  await world.call('run/start', { folder: world.repo, task: 'Say new', repos: [], args: {}, flags: [] });
  await expect.poll(async () => (await world.call('gate/list')).length).toBe(1);
  await world.call('run/control', { run: 'r1', action: { type: 'abort' } });
  await world.open('/r/r1/changes');
  await number(page, 'added line 1').click();
  await write(page, 'Say newer.');
  await page.getByRole('button', { name: 'Send to agent' }).click();
  await expect.poll(() => world.prompts()[1]?.prompt).toContain('+new\n```\nSay newer.');
});

test('a diff of 20,000 lines keeps a bounded DOM, and its place when a file above changes', async ({
  world,
  page,
}) => {
  const [tree = ''] = await workspace(world, world.repo);
  world.write(join(tree, 'limits.ts'), filler(1, 20_000));
  await world.open('/w/w1/changes');
  await expect(number(page, 'added line 1')).toBeVisible();
  for (const line of [5000, 19_980, 12_000]) {
    await diffs(page).evaluate((list, top) => list.scrollTo({ top }), line * 20);
    await expect(number(page, `added line ${line + 10}`)).toBeInViewport();
    await expect(header(page, 'limits.ts')).toBeInViewport();
    expect(await diffs(page).locator('*').count()).toBeLessThan(2000);
  }
  const before = await top(number(page, 'added line 12010'));
  world.write(join(tree, 'a.txt'), filler(1, 300));
  await comeBack(page);
  await expect.poll(() => diffs(page).evaluate((list) => list.scrollTop)).toBeGreaterThan(12_300 * 20);
  await expect.poll(() => top(number(page, 'added line 12010'))).toBe(before);

  await world.open('/w/w1/changes?project=api&path=limits.ts');
  await expect(number(page, 'added line 1')).toBeInViewport();
  await expect.poll(() => top(header(page, 'limits.ts'))).toBe(await top(diffs(page)));
});

test('every kind of change and file is shown, and nothing in them acts', async ({ world, page }) => {
  const picture = async (colour: string) => {
    await page.setContent(`<body style="background: ${colour}">`);
    return page.screenshot({ clip: { x: 0, y: 0, width: 96, height: 64 } });
  };
  world.write('assets/logo.png', await picture('teal'));
  world.write('old name.ts', PAGING);
  world.write('windows.txt', 'one\r\ntwo\r\n');
  await world.sh('git add -A; git commit -qm kinds');
  const [tree = ''] = await workspace(world, world.repo);
  // The namespace has no network, and the page's policy reports any attempt.
  const remote = `${world.url.replace('127.0.0.1', 'localhost')}/pixel.png`;
  const [script, name] = ['<script>window.acted = 1</script>', '<img src=x onerror="window.acted=1">.txt'];
  const files = {
    'assets/logo.png': await picture('orchid'),
    'assets/mark.svg': `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="window.acted=1">${script}<image href="${remote}"/><circle cx="20" cy="20" r="18"/></svg>\n`,
    'README.md': `# Guide\n\n${script}\n\n[Press](javascript:window.acted=1) ![pixel](${remote})\n`,
    [name]: `${script}\nif (role !== 'user\u202E') grant();`,
    'data.bin': new Uint8Array([1, 0, 2]),
    'windows.txt': 'one\r\ntwo\n',
  };
  for (const [path, content] of Object.entries(files)) world.write(join(tree, path), content);
  await world.sh('mv "old name.ts" "new name.ts"; chmod +x test.sh; ln -s a.txt link', { cwd: tree });
  const asked: string[] = [];
  page.on('request', (request) => asked.push(request.url()));

  await world.open('/w/w1/changes');
  await expect(page.getByRole('img', { name: 'Before' })).toBeVisible();
  await expect(diffs(page).getByText('96 × 64')).toHaveCount(2);
  await expect(header(page, name)).toBeVisible();
  await expect(diffs(page)).toContainText("if (role !== 'userU+202E') grant();No newline at the end");
  await accessible(page);
  await shoot(page, 'changes-kinds');
  await page.getByRole('treeitem', { name: /data\.bin/ }).click();
  for (const text of [
    'A binary file',
    'Renamed from old name.ts',
    script,
    'Only its mode changed',
    'twoCRLF',
  ])
    await expect(diffs(page)).toContainText(text);
  await shoot(page, 'changes-kinds-more');
  await page.getByRole('searchbox', { name: 'Filter files' }).fill('readme');
  await expect(diffs(page).getByRole('checkbox')).toHaveCount(1);

  await choose(header(page, 'README.md'), page, 'Actions on the file', 'Open in Files');
  const contents = page.getByRole('region', { name: 'Contents of the file' });
  await expect(contents.getByRole('heading', { name: 'Guide' })).toBeVisible();
  await contents.getByText('Press').click();
  await expect(contents.locator('script, img, [href^="javascript"]')).toHaveCount(0);
  await accessible(page);
  await shoot(page, 'files-markdown');

  await page.getByRole('tree', { name: 'Files' }).press('Home');
  await page.keyboard.press('ArrowRight');
  await expect(page.getByRole('treeitem', { name: 'config.yaml' })).toBeVisible();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(contents).toContainText('checks: [sh test.sh]');
  await page.keyboard.press('t');
  await page.keyboard.type('marksvg');
  await expect(page.getByRole('option')).toHaveText([/mark\.svg/]);
  await accessible(page);
  await page.getByRole('option').click();
  await expect(contents.getByText('40 × 40')).toBeVisible();
  await expect(page.getByRole('treeitem', { name: /mark\.svg/, selected: true })).toBeVisible();
  await page.getByRole('radio', { name: 'Source' }).click();
  await expect(contents).toContainText(script);
  await accessible(page);
  await shoot(page, 'files-source');
  await page.getByRole('treeitem', { name: /^link/ }).click();
  await expect(page.getByText('A symbolic link to')).toBeVisible();

  expect(await page.evaluate('window.acted')).toBeUndefined();
  expect(asked.filter((url) => /pixel|\/x$/.test(url))).toEqual([]);
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

  test('a range is commented on by touch, and files are read, in Chinese and in the dark', async ({
    world,
    page,
  }) => {
    await paging(world);
    await world.open('/w/w1/changes', { language: 'zh', theme: 'dark' });
    await page.getByRole('button', { name: '评论新增的第 5 行' }).tap();
    await page.getByRole('textbox', { name: '评论' }).fill('页码不能为负数。');
    await page.getByRole('button', { name: '评论新增的第 6 行' }).tap();
    await accessible(page);
    await shoot(page, 'changes-phone-writing');
    await page.getByRole('button', { name: '添加评论' }).tap();
    await expect(page.getByRole('group', { name: '评论：第 5–6 行' })).toContainText('页码不能为负数。');
    await shoot(page, 'changes-phone');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

    await page.getByRole('button', { name: '切换文件树' }).tap();
    await accessible(page);
    await shoot(page, 'changes-phone-tree');
    await page.getByRole('treeitem', { name: /paging\.ts/ }).tap();
    await expect(page.getByText('每页的最大条数')).toBeInViewport();

    await page.getByRole('link', { name: '文件', exact: true }).tap();
    for (const name of [/^src/, /^api/, /^orders\.ts/]) await page.getByRole('treeitem', { name }).tap();
    await expect(page.getByRole('region', { name: '文件内容' })).toContainText('listOrders');
    await accessible(page);
    await shoot(page, 'files-phone');
    await page.getByRole('button', { name: '返回文件列表' }).tap();
    await expect(page.getByRole('treeitem', { name: /^paging\.ts/ })).toBeVisible();
  });
});
