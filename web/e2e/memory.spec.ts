// The Memory page, and learnings in a chat. These worlds have no model, so every search goes by keywords.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import type { MemoryStore } from '../src/protocol/generated';
import { conversation, ended, openInPlace, send } from './chatting';
import { look, PHONE } from './launching';
import { expect, shoot, test, type World } from './world';

const FILLER = Array.from({ length: 80 }, (_, at) => `export const STEP_${at} = ${at};\n`).join('');
const RETRY = `${FILLER}
/** Waits twice as long after each failed attempt. 重试间隔 */
export function retryDelay(attempt: number): number {
  return Math.min(100 * 2 ** attempt, 5000);
}
`;

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const store = (world: World, lesson: Partial<MemoryStore>) =>
  world.call('memory/store', { folder: world.repo, ...lesson });

/** In Chinese and dark: at the desk, and then on a phone. */
async function elsewhere(world: World, page: Page, name: string, text: string): Promise<void> {
  const { pathname, search } = new URL(page.url());
  await world.open(pathname + search, { language: 'zh', theme: 'dark' });
  await expect(page.getByRole('main')).toContainText(text);
  await shoot(page, `${name}-zh`);
  await page.setViewportSize(PHONE);
  await look(page, `${name}-phone`);
}

test('code is indexed on request, searched as one types, and read at its lines', async ({ world, page }) => {
  world.write('src/retry.ts', RETRY);
  world.write(
    'src/retry.test.ts',
    "import { retryDelay } from './retry';\ntest('grows', () => retryDelay(2));\n",
  );
  world.write('docs/网络 notes.md', '# Retries\n\nA retry has a delay. <img src=x onerror=alert(1)>\n');
  world.write('legacy.txt', Uint8Array.from([0x63, 0x61, 0x66, 0xe9, 0x0a]));
  await openInPlace(world);
  await world.open('/memory?q=retryDelay');
  await expect(button(page, 'Index this project')).toBeVisible();
  await shoot(page, 'memory-unindexed');
  expect(await world.call('index/status', { folder: world.repo })).toBeNull();
  await button(page, 'Index this project').click();

  const [field, reader] = [
    page.getByRole('searchbox'),
    page.getByRole('region', { name: 'File', exact: true }),
  ];
  await expect(page.getByRole('region', { name: 'Definitions' })).toContainText('src/retry.ts:8');
  await expect(page.getByText('By keywords alone')).toBeVisible();
  await expect(page.getByRole('group', { name: 'src/retry.ts' }).locator('mark').first()).toHaveText(
    /retry/i,
  );
  await shoot(page, 'memory-hits');
  await field.press('ArrowDown');
  await page.keyboard.press('ArrowDown');
  await expect(page.getByRole('group', { name: 'src/retry.ts' }).getByRole('link').first()).toBeFocused();
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await expect(reader.locator('[data-marked]', { hasText: 'function retryDelay' })).toBeInViewport();
  await expect(reader.getByRole('region', { name: 'Tests that cover it' })).toContainText('retry.test.ts');
  await expect(reader.getByRole('region', { name: 'Outline' })).toContainText('retryDelay');
  await look(page, 'memory-reader');

  await page.getByRole('radio', { name: 'Docs' }).click();
  await expect(page.getByRole('group', { name: 'src/retry.ts' })).toBeHidden();
  await expect(page.getByRole('group', { name: 'docs/网络 notes.md' })).toContainText('<img src=x');
  await page.getByRole('radio', { name: 'All' }).click();

  // Half of an input method's word is not searched for, however long the pause.
  await page.clock.install();
  await field.selectText();
  const input = await page.context().newCDPSession(page);
  await input.send('Input.imeSetComposition', { text: 'chong', selectionStart: 5, selectionEnd: 5 });
  await expect(field).toHaveValue('chong');
  await page.clock.runFor(500);
  expect(new URL(page.url()).searchParams.get('q')).toBe('retryDelay');
  await input.send('Input.insertText', { text: '重试' });
  await expect(page.locator('mark')).toHaveText(['重试']);

  await elsewhere(world, page, 'memory-reader', 'Math.min');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('region', { name: '文件', exact: true })).toBeHidden();
  await shoot(page, 'memory-hits-phone');
  await page.getByRole('link', { name: '状态' }).click();
  await expect(page.getByRole('region', { name: '未收录的文件' })).toContainText('legacy.txt不是 UTF-8');
  await look(page, 'memory-health-phone');
});

test('learnings are added, edited, confirmed, shared, deleted and restored', async ({ world, page }) => {
  const folder = world.repo;
  const first = await store(world, {
    key: 'limits',
    value: 'The limit is in a.txt.',
    tags: ['config'],
    cites: ['a.txt'],
  });
  await world.sh('git checkout -qb trial; echo new > a.txt; git commit -qam more');
  await store(world, {
    key: 'queue',
    namespace: 'patterns',
    value: 'Drain the <b>queue</b> first.',
    ttl: 864_000,
  });
  await openInPlace(world);
  await world.open('/w/w1');
  await page.getByRole('main').getByRole('button', { name: 'More actions' }).click();
  await page.getByRole('menuitem', { name: 'Search code and learnings' }).click();
  await page.getByRole('link', { name: /^Learnings/ }).click();
  const rows = page.getByRole('list', { name: 'Learnings' }).getByRole('link');
  const [open, dialog] = [
    page.getByRole('region', { name: 'Learning', exact: true }),
    page.getByRole('dialog'),
  ];
  await expect(rows).toHaveText([/queuePrivate.*<b>queue<\/b>/, /limitsStale/]);

  await page.getByRole('radio', { name: 'Stale' }).click();
  await expect(rows).toHaveCount(1);
  await rows.click();
  await expect(open).toContainText('a.txtChanged');
  await look(page, 'memory-learning');
  await button(page, 'It still holds').click();
  await expect(rows).toHaveCount(0);
  await expect(open).not.toContainText('Changed');

  await page.keyboard.press('e');
  await dialog.getByRole('textbox', { name: 'Text' }).fill('Mine: fifty at most.');
  const { id } = await world.call('memory/get', { folder, key: first.key });
  await world.call('memory/edit', { folder, id, value: 'Theirs: sixty.' });
  await page.keyboard.press('Control+Enter');
  await expect(dialog.getByRole('alert')).toContainText('Theirs: sixty.');
  await look(page, 'memory-conflict');
  expect((await world.call('memory/get', { folder, key: 'limits' })).value).toBe('Theirs: sixty.');
  await button(page, 'Replace it with mine').click();
  await expect(open).toContainText('Mine: fifty at most.');

  await button(page, 'New learning').click();
  await dialog.getByRole('textbox', { name: 'Key' }).fill('deploys');
  await dialog.getByRole('textbox', { name: 'Text' }).fill('Deploy on weekdays.');
  await page.keyboard.press('Escape');
  await button(page, 'New learning').click();
  await dialog.getByRole('textbox', { name: 'Tags' }).fill('ops，发布');
  await shoot(page, 'memory-new');
  await button(page, 'Save').click();
  await expect(open).toContainText('Deploy on weekdays.');
  await button(page, 'Share with everyone').click();
  await expect(open).toContainText('Seen byEveryone');
  await open.getByRole('link', { name: '#发布' }).click();
  await expect(rows).toHaveText([/deploys/]);

  await page.getByRole('link', { name: 'Health' }).click();
  await button(page, 'Back up').click();
  const backup = await page
    .getByRole('group', { name: 'Backup', exact: true })
    .locator('.mono')
    .first()
    .innerText();
  await shoot(page, 'memory-backup');
  await page.goBack();
  await button(page, 'Delete').click();
  await dialog.getByRole('button', { name: 'Delete' }).click();
  await expect(page.getByText('Nothing matches')).toBeVisible();
  await page.getByRole('link', { name: 'Health' }).click();
  await button(page, 'Restore…').click();
  await dialog.getByRole('textbox').fill(backup);
  await page.keyboard.press('Enter');
  await button(page, 'Restore').click();
  await page.getByRole('link', { name: /^Learnings/ }).click();
  await expect(rows).toHaveCount(3);
  await page.getByRole('searchbox').fill('weekdays');
  await expect(rows.locator('mark')).toHaveText(['weekdays']);
  await rows.click();
  await elsewhere(world, page, 'memory-learning', '可见范围');
  expect(await world.call('index/status', { folder })).toBeNull();
});

test('an open learning keeps up with what others do to it on a branch', async ({ world, page }) => {
  const folder = world.repo;
  const { id } = await store(world, { key: 'port', value: 'It listens on 8000.', tags: ['a,b'] });
  await store(world, { key: 'long', value: `${'Lorem ipsum dolor. '.repeat(40)}Mind the zebra.` });
  await world.sh('git checkout -qb trial; echo new > a.txt; git commit -qam more');
  await openInPlace(world);
  await world.open(`/memory/learnings?q=zebra&id=${id}`);
  const [open, dialog] = [
    page.getByRole('region', { name: 'Learning', exact: true }),
    page.getByRole('dialog'),
  ];
  const text = dialog.getByRole('textbox', { name: 'Text' });
  await expect(page.getByRole('list', { name: 'Learnings' }).locator('mark')).toHaveText(['zebra']);
  await expect(open).toContainText('8000');

  await button(page, 'Edit the learning').click();
  await text.fill('Mine: 8001.');
  await world.call('memory/edit', { folder, id, value: 'Theirs: 8002.' });
  await button(page, 'Save').click();
  await expect(dialog.getByRole('alert')).toContainText('Theirs: 8002.');
  await expect(page.locator('section[aria-label=Learning]')).toContainText('Theirs: 8002.');
  await button(page, 'Replace it with mine').click();
  await expect(open).toContainText('Mine: 8001.');
  expect((await world.call('memory/get', { folder, key: 'port' })).tags).toEqual(['a,b']);

  await button(page, 'Edit the learning').click();
  await text.fill('Mine: 8003.');
  await world.sh('flowsmith memory delete port');
  await button(page, 'Save').click();
  await expect(dialog.getByRole('alert')).toContainText('deleted meanwhile');
  await button(page, 'Store it again').click();
  await expect(open).toContainText('Mine: 8003.');

  await world.sh('flowsmith memory delete port');
  await page.evaluate(`dispatchEvent(new Event('visibilitychange'))`);
  await expect(open).toBeHidden();
});

test('a chat shows what was recalled, and its corrections are distilled on request', async ({
  world,
  page,
}) => {
  await world.open('/');
  const automatic = page.getByRole('switch', { name: 'Distil lessons automatically' });
  const config = () => readFileSync(join(world.home, 'config.yaml'), 'utf8');
  await expect(automatic).not.toBeChecked();
  await shoot(page, 'memory-welcome');
  await automatic.click();
  await expect.poll(config).toContain('meditate: true');
  await page.getByRole('link', { name: 'Settings' }).click();
  await page.getByRole('main').getByRole('link', { name: 'Memory' }).click();
  await automatic.click();
  await page.getByRole('textbox', { name: 'Recall' }).fill('300');
  await page.keyboard.press('Enter');
  await expect.poll(config).toMatch(/meditate: false,?\s+recall: 300/);
  await shoot(page, 'memory-settings');

  await store(world, { key: 'invoices', value: 'Round invoice totals to <b>cents</b>.\u202E' });
  world.agent([{ do: [{ say: 'Done.' }] }]);
  const chat = await send(world, 'Round the invoice totals');
  await ended(world, chat);
  for (const message of ['No, use pnpm instead of npm.', 'No, that is wrong: never edit the lock file.'])
    await ended(world, await send(world, message, chat));
  await world.open(`/s/${chat}`);
  await conversation(page)
    .getByRole('button', { name: /Recalled 1 learning/ })
    .click();
  await expect(conversation(page)).toContainText('Round invoice totals to <b>cents</b>.‹U+202E›');
  await shoot(page, 'memory-recalled');
  await page.getByRole('main').getByRole('button', { name: 'More actions' }).click();
  await page.getByRole('menuitem', { name: 'Distil its lessons…' }).click();
  await expect(page.getByRole('dialog')).toContainText('spends its tokens');
  await button(page, 'Cancel').click();

  await page.getByRole('link', { name: 'Memory' }).click();
  await page.getByRole('link', { name: /^Noticed/ }).click();
  const moments = page.getByRole('list', { name: 'Noticed' }).getByRole('listitem');
  await expect(moments).toHaveCount(2);
  await look(page, 'memory-noticed');
  await moments.filter({ hasText: 'lock file' }).getByRole('button', { name: 'Dismiss' }).click();
  await expect(moments).toHaveText([/pnpm/]);
  const lessons = [{ key: 'package-manager', value: 'Install with pnpm, as README.md says.' }];
  world.agent([{ do: [{ say: `\`\`\`json\n${JSON.stringify({ lessons })}\n\`\`\`` }] }]);
  await button(page, 'Distil now').click();
  await button(page, 'Distil').click();
  await button(page, 'Show').click();
  const open = page.getByRole('region', { name: 'Learning', exact: true });
  await expect(open).toContainText(/Install with pnpm.*Distilled/);
  await expect(open.getByRole('link', { name: /^Session s\d/ })).toBeVisible();
  // This chat has no workspace.
  await open.getByRole('link', { name: 'README.md' }).click();
  await expect(page.getByRole('region', { name: 'File', exact: true })).toContainText('# api');
});

test('the code map leads to a file, and the learnings of other tools are imported', async ({
  world,
  page,
}) => {
  world.write('src/retry.ts', RETRY);
  const line = { namespace: 'learnings', key: 'port', content: 'Tests listen on 8080.' };
  world.write('.moflo/shared/learnings.jsonl', `${JSON.stringify(line)}\n`);
  await world.sh(`notes=~/.claude/projects/$(node -p 'process.cwd().replace(/[^a-zA-Z0-9]/g, "-")')/memory
    mkdir -p "$notes"; echo 'Deploy on Tuesdays.' > "$notes/deploy.md"`);
  await openInPlace(world);
  await world.open('/memory');
  await button(page, 'Index this project').click();
  await page.getByRole('link', { name: 'See the code map' }).click();
  const map = page.getByRole('region', { name: 'Code map' });
  await map.getByRole('link', { name: /src\/retry\.ts.*retryDelay/ }).click();
  await expect(page.getByRole('region', { name: 'Outline' })).toContainText('retryDelay');
  await look(page, 'memory-map');

  await page.getByRole('link', { name: 'Health', exact: true }).click();
  const keys = async () =>
    JSON.parse(await world.sh('flowsmith memory list --json')).map((it: MemoryStore) => it.key);
  for (const [index, key] of ['port', 'deploy'].entries()) {
    await button(page, 'Import…').nth(index).click();
    await page.getByRole('button', { name: 'Import', exact: true }).click();
    await expect.poll(keys).toContain(key);
  }
});
