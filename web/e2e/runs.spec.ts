// Runs, as a person starts, follows, judges and takes them back.

import type { Page } from '@playwright/test';
import { accessible, expect, shoot, test, type World } from './world';

const PHONE = { width: 390, height: 844 };
const writes = (text: string, path = 'a.txt') => ({ write: { path, text } });

async function look(page: Page, name: string): Promise<void> {
  await shoot(page, name);
  await accessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
}

async function openRepo(world: World): Promise<string> {
  return (await world.call('workspace/create', { isolation: 'none', folders: [world.repo] })).id;
}

test('a run goes from a failing check through a question and a send-back to a merge, and back', async ({
  world,
  page,
}) => {
  world.agent([
    { when: 'The reviewer has a question', do: [{ say: 'Because **the task** asked for it.' }] },
    { when: 'Say goodbye', do: [writes('hello\ngoodbye\n'), { say: 'It now says goodbye too.' }] },
    { when: 'BROKEN', once: true, do: [writes('hello\n'), { cost: 0.12 }, { say: 'Mended the greeting.' }] },
    { do: [writes('BROKEN\n'), { say: 'A first try.' }] },
  ]);
  const workspace = await openRepo(world);
  world.write('README.md', '# mine\n');
  await world.open(`/w/${workspace}/runs`);
  const main = page.getByRole('main');
  const dialog = page.getByRole('dialog');
  await main.getByRole('button', { name: 'New run' }).last().click();
  await dialog.getByRole('textbox', { name: 'Task' }).fill('Greet the user in a.txt');
  await page.reload();
  await main.getByRole('button', { name: 'New run' }).last().click();
  await expect(dialog.getByRole('textbox', { name: 'Task' })).toHaveValue('Greet the user in a.txt');
  await expect(dialog.getByRole('region', { name: 'What will happen' })).toContainText('sh test.sh');
  await expect(dialog).toContainText('uncommitted changes to README.md');
  await expect(dialog.getByRole('button', { name: 'Start run' })).toBeDisabled();
  await look(page, 'launch');
  await dialog.getByRole('radio', { name: 'Leave them out' }).click();
  await dialog.getByRole('textbox', { name: 'Task' }).press('Control+Enter');

  const gate = main.getByRole('article', { name: 'Review the work' });
  const log = page.getByRole('region', { name: 'The step’s log' });
  await expect(gate).toContainText('Verified');
  await expect(gate.getByRole('group', { name: 'api' })).toContainText(
    /merges into main.*1 file.*sh test.shPassed/,
  );
  await expect(main.getByRole('button', { name: /until_green/ })).toContainText('Round 2');
  await expect(log).toContainText('Mended the greeting.');
  await look(page, 'run-gate');
  await main.getByRole('button', { name: /^Done test/ }).click();
  await expect(log).toContainText('1 test passed');
  await log.getByRole('button', { name: 'Attempt: Attempt 2' }).click();
  await page.getByRole('menuitemradio', { name: /Attempt 1/ }).click();
  await expect(log).toContainText('BROKEN');

  await gate.getByRole('button', { name: 'Ask' }).click();
  await page.keyboard.type('Why hello?');
  await page.keyboard.press('Control+Enter');
  await expect(gate.getByRole('region', { name: 'Questions and answers' })).toContainText(
    'Because the task asked',
  );
  await look(page, 'run-ask');
  await gate.getByRole('button', { name: 'Close' }).click();
  await gate.getByRole('button', { name: 'Send back' }).click();
  await gate.getByRole('textbox').fill('Say goodbye as well');

  await main.getByRole('link', { name: /^Changes/ }).click();
  await page.getByRole('button', { name: 'Comment on added line 1' }).click();
  await page.getByRole('textbox', { name: 'Comment', exact: true }).fill('Keep this line');
  await page.keyboard.press('Control+Enter');
  await page.reload();
  const bar = page.getByRole('region', { name: 'Your review' });
  await expect(bar.getByRole('textbox')).toHaveValue('Say goodbye as well');
  await expect(bar).toContainText('1 line comment goes with it');
  await bar.getByRole('button', { name: 'Send back' }).click();
  await expect(bar.getByRole('button', { name: 'Approve and merge' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Diffs' })).toContainText('goodbye');
  expect(world.prompts().at(-1)?.prompt).toMatch(/(?=.*Say goodbye as well)(?=.*a\.txt.*Keep this line)/s);
  await expect(main).not.toContainText('Keep this line');
  await look(page, 'run-changes');
  await bar.getByRole('button', { name: 'Edit the commit message' }).click();
  await bar.getByRole('textbox').fill('Greet, and say goodbye');
  await bar.getByRole('button', { name: 'Approve and merge' }).click();

  await main.getByRole('link', { name: 'Steps' }).click();
  const summary = page.getByRole('region', { name: 'Summary' });
  await expect(summary).toContainText(/Done.*Merged into main/);
  await expect(summary).toContainText(
    `Merged into main as ${await world.sh('git rev-parse --short=7 main')}`,
  );
  expect(await world.sh('git log -1 --format=%s; cat a.txt README.md')).toBe(
    'Greet, and say goodbye\nhello\ngoodbye\n# mine',
  );
  await look(page, 'run-merged');

  await main.getByRole('button', { name: 'Undo' }).click();
  await dialog.getByRole('button', { name: 'Undo the merge' }).click();
  await expect(summary).toContainText('The merge was taken back');
  expect(await world.sh('cat a.txt')).toBe('old');
  await main.getByRole('button', { name: 'Review and merge again' }).click();
  await expect(main.getByRole('button', { name: 'Approve and merge' })).toBeVisible();
  await main.getByRole('button', { name: 'More actions' }).click();
  await page.getByRole('menuitem', { name: 'Discard the work' }).click();
  await dialog.getByRole('button', { name: 'Discard' }).click();
  await expect(summary).toContainText('The work was discarded');
  expect(await world.sh('git branch --list "flowsmith/*"')).toBe('');
  await page
    .getByRole('listitem')
    .filter({ hasText: 'Discarded the work' })
    .getByRole('button', { name: 'Undo' })
    .click();
  await expect(summary).not.toContainText('The work was discarded');
  expect(await world.sh('git branch --list "flowsmith/*"')).toContain('flowsmith/r1');
});

test('lanes over two repositories stand side by side, and the run stops, resumes and rewinds', async ({
  world,
  page,
}) => {
  const web = await world.makeRepo('web');
  world.agent([
    { when: 'Once more', do: [writes('again\n'), { say: 'Done again.' }] },
    { do: [{ say: 'Working on it.' }, 'hang'] },
  ]);
  const run = await world.call('run/start', {
    folder: world.repo,
    repos: [world.repo, web],
    task: 'Rename the user field everywhere',
  });
  await world.open(`/r/${run.id}`, { theme: 'dark' });
  const main = page.getByRole('main');
  const dialog = page.getByRole('dialog');
  const code = (lane: string) => main.getByRole('button', { name: new RegExp(`^Running code ${lane}`) });
  await expect(page.getByRole('region', { name: 'The step’s log' })).toContainText('Working on it.');
  const [left, right] = [await code('api').boundingBox(), await code('web').boundingBox()];
  expect(right?.y).toBe(left?.y);
  expect(right?.x).toBeGreaterThan(left?.x ?? Infinity);
  await code('api').focus();
  await page.keyboard.press('ArrowRight');
  await expect(code('web')).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'code · web' })).toBeVisible();
  await look(page, 'lanes-dark');

  await page.setViewportSize(PHONE);
  await expect(dialog).toContainText('Working on it.');
  await look(page, 'lanes-phone-log');
  await dialog.getByRole('button', { name: 'Close' }).click();
  await look(page, 'lanes-phone');
  await main.getByRole('button', { name: 'Stop' }).click();
  await dialog.getByRole('button', { name: 'Stop' }).click();
  await expect(main).toContainText('The run was stopped.');
  world.agent([
    { when: 'Once more', do: [writes('again\n'), { say: 'Done again.' }] },
    { do: [writes('new\n'), { say: 'Done.' }] },
  ]);
  await main.getByRole('button', { name: 'Resume' }).click();
  const gate = main.getByRole('article', { name: 'Review the work' });
  await expect(gate.getByRole('group', { name: 'web' })).toContainText('Passed');
  await look(page, 'lanes-phone-gate');

  await main.getByRole('button', { name: 'More actions' }).click();
  await page.getByRole('menuitem', { name: 'Rewind to a step' }).click();
  await dialog.getByRole('textbox').fill('Once more, please');
  await look(page, 'rewind-phone');
  await dialog.getByRole('button', { name: 'Rewind' }).click();
  await expect(page.getByRole('region', { name: 'Summary' })).toContainText('6 turns');
  await gate.getByRole('button', { name: 'Approve and merge' }).click();
  await expect(main).toContainText(/api · Merged into main as \w{7}.*web · Merged into main as \w{7}/);
  expect(await world.sh('cat a.txt ../web/a.txt')).toBe('again\nagain');
});

test('a workflow takes its arguments after trust, and its hundreds of steps stay in reach', async ({
  world,
  page,
}) => {
  world.write('.flowsmith/config.yaml', 'setup: echo installed the packages\n');
  world.write(
    '.flowsmith/workflows/many.yaml',
    `description: Visits every item.
args: { items: { type: list }, loud: { type: boolean } }
steps:
  - { id: both, parallel: true, steps: [{ id: lint, run: "echo loud={{ args.loud }}" }, { id: types, run: "true" }] }
  - id: each
    for_each: args.items
    steps: [{ id: ok, gate: { question: "Visit {{ item }}?" } }, { id: visit, run: "true" }]
`,
  );
  await world.sh('git add -A; git commit -qm workflow');
  await openRepo(world);
  await world.open('/runs');
  const main = page.getByRole('main');
  const dialog = page.getByRole('dialog');
  await main.getByRole('button', { name: 'New run' }).last().click();
  await dialog.getByRole('button', { name: 'Workflow: default' }).click();
  await page.getByRole('menuitemradio', { name: /many/ }).click();
  await expect(dialog).toContainText('Fill in items');
  await dialog
    .getByRole('textbox', { name: 'items' })
    .fill(Array.from({ length: 150 }, (_, n) => `item${n}`).join());
  await dialog.getByRole('checkbox', { name: 'loud' }).check();
  await expect(dialog).toContainText('You are asked to trust them');
  await dialog.getByRole('button', { name: 'Start run' }).click();
  await page.getByRole('button', { name: 'Trust', exact: true }).click();

  const log = page.getByRole('region', { name: 'The step’s log' });
  await expect(main.getByRole('article', { name: 'Visit item0?' })).toBeVisible();
  await main.getByRole('button', { name: 'Set-up log' }).click();
  await expect(log).toContainText('installed the packages');
  await main.getByRole('button', { name: /^Done lint/ }).click();
  await expect(log).toContainText('loud=true');
  await shoot(page, 'many');
  await page.keyboard.press('End');
  await expect(page.locator(':focus')).toContainText('visititem149');
  await expect(page.locator(':focus')).toBeInViewport();
  await main.getByRole('button', { name: /for each item/ }).click();
  await expect(main.getByText('item149')).toHaveCount(0);
});

test('the demo says that it is scripted, and a workspace merges through its own dialog', async ({
  world,
  page,
}) => {
  const demo = await world.call('demo/start');
  await world.open(`/r/${demo.id}`, { language: 'zh' });
  const main = page.getByRole('main');
  await expect(main).toContainText('智能体按脚本行动');
  await expect(main.getByRole('article', { name: '审阅改动' })).toContainText('已验证');
  await look(page, 'demo-zh');

  const workspace = await world.call('workspace/create', { isolation: 'worktree', folders: [world.repo] });
  world.write(`${workspace.projects[0]?.path}/a.txt`, 'BROKEN\n');
  world.agent([{ do: [writes('by hand\n'), { say: 'Mended.' }] }]);
  await page.setViewportSize(PHONE);
  await world.open(`/w/${workspace.id}/runs`, { language: 'en' });
  const dialog = page.getByRole('dialog');
  await main.getByRole('button', { name: 'New run' }).last().click();
  await expect(dialog).toContainText('unmerged changes to a.txt');
  await look(page, 'launch-phone');
  await dialog.getByRole('button', { name: 'Workflow: default' }).click();
  await page.getByRole('menuitemradio', { name: /Merge this workspace/ }).click();
  await dialog.getByRole('textbox', { name: 'Commit message' }).fill('Edit by hand');
  await dialog.getByRole('button', { name: 'Run the checks' }).click();

  const gate = main.getByRole('article');
  await expect(gate).toContainText('Checks failed');
  await page.setViewportSize({ width: 1440, height: 900 });
  const log = page.getByRole('region', { name: 'The step’s log' });
  await expect(log.getByRole('heading')).toHaveText('test');
  await main.getByRole('button', { name: /^Waiting for you review/ }).click();
  await expect(log).toContainText('This is the check on the base');
  await expect(gate).not.toContainText('The workspace has changed since');
  await gate.getByRole('button', { name: 'Send the failure to the chat' }).click();
  await expect(page.getByRole('region', { name: 'Conversation' })).toContainText(
    /sh test.sh.*fails.*Mended/s,
  );
  await page.goBack();
  await expect(gate).toContainText('The workspace has changed since');
  await look(page, 'merge-moved');
  await page.setViewportSize(PHONE);
  await gate.getByRole('button', { name: 'Check again' }).click();
  await expect(dialog.getByRole('textbox', { name: 'Commit message' })).toHaveValue('Edit by hand');
  await dialog.getByRole('button', { name: 'Run the checks' }).click();
  await expect(gate).toContainText('Verified');
  await main.getByRole('link', { name: /1 file.*Review/ }).click();
  await expect(page.getByRole('region', { name: 'Diffs' })).toContainText('by hand');
  await expect(main).not.toContainText('The workspace has changed since');
  await look(page, 'review-phone');
  await page.getByRole('button', { name: 'Approve and merge' }).click();
  await expect.poll(() => world.sh('git log -1 --format=%s; cat a.txt')).toBe('Edit by hand\nby hand');
  await world.open('/r/r99');
  await expect(main).toContainText('There is no run r99');
});
