// A review's findings, in its report and on the diff, and the way of findings and comments to the developer.

import type { Page } from '@playwright/test';
import { look, PHONE } from './launching';
import type { Action } from './standIn';
import { expect, test, type World } from './world';

const LONG = Array.from({ length: 120 }, (_, at) => `line ${String(at + 1)}\n`).join('');
const report = (summary: string, findings: unknown[]): Action[] => [
  { say: `\`\`\`json\n${JSON.stringify({ summary, findings })}\n\`\`\`` },
];

async function start(world: World, stages: string): Promise<void> {
  const web = await world.makeRepo('web', { 'list.txt': LONG, 'quiet.txt': 'same\n' });
  world.write(`${world.home}/workflows/own.yaml`, `version: 1\nname: own\nauto: true\nstages: ${stages}\n`);
  await world.call('run/start', {
    folder: world.repo,
    repos: [world.repo, web],
    workflow: 'own',
    task: 'Limit it',
  });
}

async function comment(page: Page, line: string, text: string): Promise<void> {
  const number = page.locator('[data-sign="+"]', { hasText: line }).getByRole('button');
  // At the lower edge, where the field opens out of view.
  const scrolling = await number.evaluate((it) => {
    it.scrollIntoView({ block: 'end' });
    // The virtual list ignores the pointer just after a scroll. These events make that last, so that the click meets it.
    const list = it.closest('[role=region]');
    return window.setInterval(() => list?.dispatchEvent(new Event('scroll')), 20);
  });
  await number.click();
  await page.evaluate((timer) => {
    clearInterval(timer);
  }, scrolling);
  await page.getByRole('textbox', { name: 'Comment', exact: true }).fill(text);
  await page.keyboard.press('Control+Enter');
}

const told = (world: World, text: string) => world.prompts().filter(({ prompt }) => prompt.includes(text));
const DEVELOPERS = [
  { when: 'Your project is api', do: [{ write: { path: 'a.txt', text: 'limit = 0\n' } }, { say: 'Done.' }] },
  { when: 'Your project is web', do: [{ shell: 'sed -i "2s/.*/More/" list.txt' }, { say: 'Done.' }] },
  { do: [{ say: 'Noted.' }] },
];

test('findings show in the report and at their lines, and the chosen ones reach the developer', async ({
  world,
  page,
}) => {
  const finding = (file: string, line: number | null, severity: string, title: string) => ({
    file,
    line,
    severity,
    title,
    detail: `Why: <b>${title}</b> matters.`,
  });
  world.agent([
    {
      when: 'Your lens is correctness',
      do: report('The limit is wrong, and the list never ends.', [
        finding('api/a.txt', 1, 'blocker', 'A limit of zero'),
        finding('web/list.txt', 100, 'major', 'Far from the change'),
        finding('web/list.txt', 999, 'minor', 'Past the end'),
      ]),
    },
    {
      when: 'Your lens is security',
      do: report('Two remarks.', [
        finding('web/quiet.txt', 1, 'minor', 'In an unchanged file'),
        finding('nowhere/x.txt', null, 'note', 'In no project'),
      ]),
    },
    { when: 'Your lens is', do: report('Nothing to report.', []) },
    { when: 'Use fifty', do: ['hang'] },
    ...DEVELOPERS,
  ]);
  await start(world, '[develop, review]');
  await world.open('/r/r1');
  const whole = page.getByRole('region', { name: 'Review report' });
  const card = (title: string) => page.getByRole('group', { name: title });
  await expect(whole).toContainText(/Must fix2 findings must be fixed.*The limit is wrong/, {
    timeout: 30_000,
  });
  await expect(whole.getByRole('group', { name: 'Must fix' }).getByRole('group')).toHaveCount(2);
  await expect(whole.getByRole('group', { name: 'Advice' }).getByRole('group')).toHaveCount(3);
  await expect(card('A limit of zero')).toContainText('<b>A limit of zero</b>');
  await look(page, 'review-report');
  await card('Past the end').getByRole('checkbox').check();

  await whole.getByRole('link', { name: 'web/list.txt:100' }).click();
  await expect(card('Far from the change')).toBeInViewport();
  await expect(page.locator('[data-marked]', { hasText: 'line 100' })).toBeInViewport();
  await expect(page.getByRole('treeitem', { name: /list\.txt/ }).getByLabel('2 findings')).toBeVisible();
  await card('Far from the change').getByRole('checkbox').uncheck();
  await page.getByRole('region', { name: 'Diffs' }).evaluate((list) => {
    list.scrollTo(0, 0);
  });
  await expect(card('In an unchanged file')).toBeVisible();
  await expect(card('In no project')).toBeVisible();
  await look(page, 'review-diff');
  await page.getByRole('treeitem', { name: /list\.txt/ }).click();
  await expect(card('Past the end')).toContainText('line 999');
  await comment(page, 'More', 'Name the button');

  await page.setViewportSize(PHONE);
  await world.open('/r/r1', { language: 'zh', theme: 'dark' });
  await expect(page.getByRole('region', { name: '评审报告' })).toContainText('附 1 条行内评论');
  await look(page, 'review-phone');
  await page.getByRole('link', { name: 'api/a.txt:1' }).click();
  await expect(card('A limit of zero')).toBeInViewport();
  await look(page, 'review-diff-phone');
  await page.setViewportSize({ width: 1440, height: 900 });
  await world.open('/r/r1/changes', {});

  const bar = page.getByRole('group', { name: 'Findings to fix' });
  await expect(bar).toContainText('2 findings chosen');
  // With no finding for it, the lane of web would not hear the comment.
  await page.getByRole('treeitem', { name: /list\.txt/ }).click();
  await card('Past the end').getByRole('checkbox').uncheck();
  await expect(bar.getByText('1 finding chosen', { exact: true })).toBeVisible();
  await card('Past the end').getByRole('checkbox').check();
  await expect(bar).toContainText('2 findings chosen · with 1 line comment');
  await page.getByRole('region', { name: 'Diffs' }).evaluate((list) => {
    list.scrollTo(0, 0);
  });
  await bar.getByRole('textbox').fill('Use fifty');
  await bar.getByRole('button', { name: 'Send to Develop' }).click();
  await expect.poll(() => told(world, 'Use fifty').length).toBe(2);
  const sent = told(world, 'Use fifty')
    .map(({ prompt }) => prompt)
    .join();
  for (const text of ['A limit of zero', 'Past the end', 'Name the button']) expect(sent).toContain(text);
  expect(sent).not.toContain('Far from the change');
  await expect(card('In no project')).toContainText('Stale');
  await expect(bar).toHaveCount(0);
});

test('line comments go to the lane of their project, or roll the run back to the developer', async ({
  world,
  page,
}) => {
  world.agent([{ when: 'Your lens is', do: ['hang'] }, ...DEVELOPERS]);
  await start(world, '[{stage: develop, gate: true}, review]');
  await expect.poll(async () => (await world.call('gate/list')).length, { timeout: 30_000 }).toBe(1);
  await world.open('/r/r1/changes');
  await comment(page, 'limit = 0', 'Zero is too few');
  await comment(page, 'More', 'Name the button');
  const send = page.getByRole('button', { name: 'Send to agent' });
  await expect(page.getByRole('button', { name: 'Next: Review' })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Send back' })).toHaveCount(0);
  await look(page, 'review-comments');
  await send.click();
  const folders = (text: string) => told(world, text).map(({ cwd }) => cwd.split('/').at(-1));
  await expect
    .poll(() => [folders('Zero is too few'), folders('Name the button')])
    .toEqual([['api'], ['web']]);

  await page.getByRole('button', { name: 'Next: Review' }).click();
  await expect.poll(() => told(world, 'Your lens is').length).toBe(4);
  await world.open('/r/r1/changes');
  await comment(page, 'limit = 0', 'Still zero');
  await expect(page.getByRole('button', { name: /Roll back to Develop/ })).toBeVisible();
  await send.click();
  await expect.poll(() => folders('Still zero')).toContain('api');
});

test("a lens's answer stays in view, and a review that is overruled never looks passed", async ({
  world,
  page,
}) => {
  const blocker = { file: 'api/a.txt', line: 1, severity: 'blocker', title: 'No `limit`', detail: '' };
  world.agent([
    { when: 'Are you sure', do: [{ say: 'Quite sure.' }] },
    { when: 'Your lens is security', do: report('One hole.', [blocker]) },
    { when: 'Your lens is', do: report('Nothing to report.', []) },
    ...DEVELOPERS,
  ]);
  await start(world, '[develop, review]');
  await world.open('/r/r1');
  await expect(page.getByRole('region', { name: 'Review report' }).getByRole('code')).toHaveText('limit');
  const followUp = page.getByRole('textbox', { name: 'Follow-up' });
  await page.getByRole('button', { name: 'To: All lanes' }).click();
  await page.getByRole('menuitemradio', { name: 'Security' }).click();
  await followUp.fill('Are you sure?');
  await followUp.press('Enter');
  const lens = page.getByRole('group', { name: 'Security', exact: true });
  await expect(lens).toContainText('Quite sure.');
  const next = page.getByRole('button', { name: 'Next anyway' });
  await expect(next).toBeVisible();
  await expect(lens).toBeVisible();
  expect(told(world, 'Are you sure')).toHaveLength(1);

  await followUp.fill('One more thing');
  await next.click();
  await expect(page.getByRole('dialog')).toContainText('The message that you have typed has not been sent');
  await page.getByRole('dialog').getByRole('button', { name: 'Next anyway' }).click();
  await expect(page.getByRole('button', { name: 'Approve and merge' })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Must fix Review', exact: true })).toBeVisible();
  await page.getByRole('link', { name: /^Changes/ }).click();
  await expect(page.locator('[data-gate]')).toContainText(/Must fix.*Approve and merge/);
  await look(page, 'review-overruled');
});
