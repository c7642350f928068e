// Staged runs, as a person talks them through.

import type { Locator, Page } from '@playwright/test';
import { composer, conversation, say, until } from './chatting';
import { accessible, expect, shoot, test, type World } from './world';

const ribbon = (page: Page) => page.getByRole('region', { name: 'Progress' });
const stage = (page: Page, title: string) =>
  ribbon(page).getByRole('button', { name: new RegExp(`^(?!.*Hook).* ${title}`) });
const lane = (page: Page, name: string) => page.getByRole('region', { name: `Conversation of ${name}` });
const followUp = (page: Page) => page.getByRole('textbox', { name: 'Follow-up' });
const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });

async function tell(page: Page, message: string): Promise<void> {
  await followUp(page).fill(message);
  await button(page, 'Send').click();
  await expect(followUp(page)).toHaveValue('');
}

async function look(page: Page, name: string): Promise<void> {
  await expect(page.getByRole('status', { name: /Loading|加载中/ })).toHaveCount(0);
  await shoot(page, name);
  await accessible(page);
  expect(await page.getByRole('main').evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
}

/** Starts a workflow of these stages, with the stand-in. */
async function start(world: World, repos: string[], stages: string): Promise<string> {
  world.write(`${world.home}/workflows/own.yaml`, `version: 1\nname: own\nstages: ${stages}\n`);
  const request = { folder: world.repo, repos, workflow: 'own', task: 'Limit the list of users' };
  return (await world.call('run/start', request)).id;
}

const design = (api: string, web: string) => `# Design\n\n## api\n\n${api}\n\n## web\n\n${web}\n`;

test.describe('with real CLIs', () => {
  test.use({ agents: ['claude', 'codex'] });

  test('standard goes from a chat, over two repositories and every setback, to one merge', async ({
    page,
    world,
  }) => {
    test.slow();
    const { model } = world;
    const web = await world.makeRepo('web');
    const lint = 'if grep TODO web/list.txt; then exit 1; fi; echo "Nothing is left to do"';
    const hook = { version: 1, title: 'Lint', when: 'after-stage', stage: 'develop', run: lint };
    world.write(`${world.home}/hooks/lint.yaml`, JSON.stringify(hook));
    const workspace = await world.call('workspace/create', {
      isolation: 'worktree',
      folders: [world.repo, web],
      hooks: ['lint'],
    });
    const report = (summary: string, findings: unknown[] = []) => [
      { say: `I read the diff.\n\n\`\`\`json\n${JSON.stringify({ summary, findings })}\n\`\`\`` },
    ];
    const at = (title: string) => `You are at the stage "${title}"`;
    await model.on('Lists are slow', [{ say: 'A limit would help.' }]);
    await model.on(at('Requirement'), [{ say: '# Requirement\n\nA list has **20** users.' }]);
    await model.on('Make it fifty', [
      { say: 'Changed.\n\n<document>\n# Requirement\n\nA list has **50** users.\n</document>' },
    ]);
    await model.on('Why a limit', [{ say: 'Because lists are slow.' }]);
    await model.on(at('Design'), [{ say: design('Page by offset.', 'Show a More button.') }]);
    await model.on('Offsets drift', [{ say: design('Page by cursor.', 'Show a More button.') }]);
    await model.on('Your project is api', [
      { write: { path: 'limit.txt', content: 'limit = 50\n' } },
      { say: 'The API has its limit.' },
    ]);
    await model.on('Your project is web', [
      { write: { path: 'list.txt', content: 'More\nTODO\n' } },
      { say: 'The list has its button.' },
    ]);
    await model.on(at('Test'), [{ say: 'Writing tests.' }, 'hang']);
    await model.on('Your lens is', report('Nothing to report.'));
    await model.on(
      'Your lens is conventions',
      report('One name is terse.', [
        { file: 'api/limit.txt', line: 1, severity: 'minor', title: 'Name the unit', detail: 'Say users.' },
      ]),
    );
    const told = async (text: string) =>
      (await model.requests()).filter(({ prompt, toolResults }) => prompt.includes(text) && !toolResults[0]);
    const gate = page.getByRole('main').getByRole('article');
    const status = ribbon(page).getByRole('status');

    await test.step('start it from a chat', async () => {
      await world.open(`/w/${workspace.id}`);
      await page.getByRole('main').getByRole('button', { name: 'Agent:' }).click();
      await page.getByRole('menuitemradio', { name: 'Claude Code' }).click();
      await say(page, 'Lists are slow');
      await expect(conversation(page)).toContainText('A limit would help.');
      await composer(page).fill('/standard Limit the list of users');
      await button(page, 'Send').click();
      const card = page.getByRole('dialog', { name: 'New run' });
      for (const title of ['Design', 'Test']) {
        await card.getByRole('listitem', { name: title }).getByRole('button', { name: 'Agent:' }).click();
        await page.getByRole('menuitemradio', { name: 'Codex' }).click();
      }
      await button(card, 'Start run').click();
      await expect(status).toHaveText('Step 1 of 5 · Requirement · Claude Code');
      await expect(page).toHaveURL(/\/s\/s\d+$/);
    });

    await test.step('a follow-up changes the document, and starts nothing again', async () => {
      await expect(button(gate, 'Next: Design')).toBeVisible();
      await expect(conversation(page)).toContainText('A list has 20 users.');
      await followUp(page).fill('Make it fifty');
      await page.reload();
      await followUp(page).press('Enter');
      await expect(conversation(page)).toContainText(/Make it fifty.*New version of the document.*50 users/s);
      await expect(conversation(page)).not.toContainText('<document>');
      await expect(button(gate, 'Next: Design')).toBeVisible();
      await look(page, 'stage-in-chat');
      await page.getByRole('radio', { name: 'Document' }).click();
      await expect(page.getByRole('group', { name: /requirement\.md/ })).toContainText(
        'A list has 50 users.',
      );
      expect(await told(at('Requirement'))).toHaveLength(1);
    });

    await test.step('the chat is still there', async () => {
      await button(page, 'Back to the chat').click();
      await expect(conversation(page)).toContainText('A limit would help.');
      await expect(page.getByRole('region', { name: 'The run that this chat started' })).toContainText(
        'Step 1 of 5 · Requirement · claude',
      );
      await button(page, 'Show the stages').click();
    });

    await test.step('ask, and go on with a note', async () => {
      await button(gate, 'Ask').click();
      await gate.getByRole('textbox', { name: 'Ask about this work' }).fill('Why a limit?');
      await button(gate, 'Ask').click();
      await expect(gate).toContainText('Because lists are slow.');
      await button(gate, 'Close').click();
      await button(gate, /^Handoff note/).click();
      await gate.getByRole('textbox', { name: 'Handoff note' }).fill('Keep the old address working.');
      await button(gate, 'Next: Design').click();
      await expect(status).toHaveText('Step 2 of 5 · Design · Codex');
      await expect(conversation(page)).toContainText('Page by offset.');
      const [first] = await told(at('Design'));
      expect(first.agent).toBe('codex');
      expect(first.prompt).toContain('Keep the old address working.');
      expect(first.prompt).toContain('A list has **50** users.');
    });

    await test.step('send the design back, and edit a brief', async () => {
      await button(gate, 'Send back').click();
      await gate.getByRole('textbox', { name: 'What should change?' }).fill('Offsets drift.');
      await button(gate, 'Send back').click();
      await expect(button(gate, /^Brief for api/)).toContainText('Page by cursor.');
      await button(gate, /^Brief for web/).click();
      await gate.getByRole('textbox', { name: 'Brief for web' }).fill('Show a More button, in grey.');
      await look(page, 'stage-briefs');
      await button(gate, 'Next: Develop').click();
      await expect(lane(page, 'api')).toContainText('The API has its limit.');
      await expect(lane(page, 'web')).toContainText('The list has its button.');
      const lanes = await told(at('Develop'));
      expect(lanes.map(({ agent }) => agent)).toEqual(['claude', 'claude']);
      for (const { prompt } of lanes)
        expect(prompt).toContain(design('Page by cursor.', 'Show a More button.').trim());
      expect(lanes.filter(({ prompt }) => prompt.includes('in grey'))).toHaveLength(1);
    });

    await test.step('a failed hook holds the run until it passes', async () => {
      await expect(button(gate, 'Next: Test')).toBeVisible();
      await expect(page.getByRole('region', { name: 'Changes of r1' })).toContainText('limit.txt');
      await look(page, 'stage-lanes');
      await button(gate, 'Next: Test').click();
      await expect(gate).toContainText(/The hook "Lint" failed.*exited with 1\sTODO/s);
      await look(page, 'stage-hook');
      const { worktrees } = await world.call('run/get', { run: 'r1' });
      world.write(`${worktrees[1].path}/list.txt`, 'More\n');
      await button(gate, /again$/).click();
      await expect(ribbon(page)).toContainText('Nothing is left to do');
    });

    await test.step('the run outlives its daemon', async () => {
      await expect(status).toHaveText('Step 4 of 5 · Test · Codex');
      await expect(lane(page, 'api')).toContainText('Writing tests.');
      await expect(lane(page, 'web')).toContainText('Writing tests.');
      await world.kill();
      await model.on(at('Test'), [{ say: 'The tests pass.' }]);
      await world.start();
      await expect(button(gate, 'Next: Review')).toBeVisible();
      expect(await told(at('Develop'))).toHaveLength(2);
    });

    await test.step('roll back to the design', async () => {
      await model.on('Scroll for more', [{ say: design('Page by cursor.', 'Load more on scroll.') }]);
      await model.on('Your project is web', [
        { shell: { command: 'echo Scroll > list.txt' } },
        { say: 'The list loads on scroll.' },
      ]);
      await stage(page, 'Design').click();
      await expect(conversation(page)).toContainText(/Page by offset.*Offsets drift.*Page by cursor/s);
      await button(page, 'Roll back to here').click();
      await page.getByRole('dialog').getByRole('textbox').fill('Scroll for more.');
      await button(page.getByRole('dialog'), 'Roll back').click();
      await expect(button(gate, /^Brief for web/)).toContainText('Load more on scroll.');
      await expect(stage(page, 'Develop')).toContainText('Stale');
      await look(page, 'stage-stale');
      await button(gate, 'Next: Develop').click();
      await expect(lane(page, 'web')).toContainText('The list loads on scroll.');
      await expect(page.getByRole('group', { name: 'api', exact: true })).toContainText('Reused');
      expect(await told(at('Develop'))).toHaveLength(3);
      await button(gate, 'Next: Test').click();
      await button(gate, 'Next: Review').click();
    });

    await test.step('review, approve, and merge both', async () => {
      await expect(page.getByRole('main')).toContainText('Name the unit');
      await expect(button(gate, 'Next')).toBeVisible();
      await look(page, 'stage-report');
      await page.getByRole('radio', { name: 'Conversation' }).click();
      await expect(lane(page, 'Conventions')).toContainText('One name is terse.');
      await expect(lane(page, 'Conventions')).not.toContainText('"findings"');
      await look(page, 'stage-lenses');
      await button(gate, 'Next').click();
      await expect(gate).toContainText(/Verified.*Can merge/s);
      await look(page, 'stage-approval');
      await button(gate, 'Approve and merge').click();
      await expect(status).toHaveText('Done');
      for (const [name, cwd] of Object.entries({ api: world.repo, web })) {
        const commit = await world.sh('git rev-parse --short=7 main', { cwd });
        await expect(page.getByRole('main')).toContainText(`${name} · Merged into main as ${commit}`);
        expect(await world.sh('git rev-list --count --first-parent main; git status -s', { cwd })).toBe('2');
      }
      expect(await world.sh('cat limit.txt ../web/list.txt')).toBe('limit = 50\nScroll');
      await look(page, 'stage-merged');
    });
  });
});

test('a skipped project, a doubt, a pause and going on by itself', async ({ page, world }) => {
  const go = `${world.repo}/.git/go`;
  world.agent([
    { when: 'Name a number', do: [{ say: design('Limit the list to some.', 'No change.') }] },
    { when: 'Fifty it is', do: [{ write: { path: 'a.txt', text: '50\n' } }, { say: 'Set to 50.' }] },
    { when: 'Count them too', do: [{ say: 'Counted.' }] },
    { when: 'stage "Design"', do: [{ say: design('Limit the list.', 'No change.') }] },
    { when: 'stage "Develop"', do: [{ say: 'DOUBT: The design names no number.' }] },
    { when: 'stage "Test"', do: [{ say: 'Testing.' }, until(`"${go}"`), { say: 'Tested.' }] },
    { when: 'stage "Docs"', do: [{ say: 'Documented.' }] },
  ]);
  const repos = [world.repo, await world.makeRepo('web')];
  const run = await start(world, repos, '[design, develop, test, { id: docs, title: Docs, prompt: Write. }]');
  const gate = page.getByRole('main').getByRole('article');
  const status = ribbon(page).getByRole('status');

  await page.setViewportSize({ width: 390, height: 844 });
  await world.open(`/r/${run}`, { language: 'zh', theme: 'dark' });
  await expect(gate.getByRole('checkbox', { name: '跳过 web' })).toBeChecked();
  await look(page, 'stage-phone-zh');
  await world.open('/', { language: 'en' });
  await expect(gate).toContainText('Step 1 of 4 · Design · scripted');
  await gate.getByRole('checkbox', { name: 'Skip api' }).click();
  await expect(gate).toContainText('One project must remain.');
  await expect(button(gate, 'Next: Develop')).toBeDisabled();
  await gate.getByRole('checkbox', { name: 'Skip api' }).click();
  await look(page, 'stage-home-phone');
  await button(gate, 'Next: Develop').click();

  await expect(gate).toContainText('The design names no number.');
  await look(page, 'doubt-home-phone');
  await gate.getByRole('link').click();
  await expect(conversation(page)).toContainText('DOUBT');
  await look(page, 'doubt-phone');
  await page.setViewportSize({ width: 1440, height: 900 });
  await expect(page.getByRole('main')).toContainText('Skipped: web');
  await look(page, 'doubt');
  await button(gate, 'Go back, and change the document').click();
  await gate.getByRole('textbox').fill('Name a number.');
  await button(gate, 'Send back').click();
  await expect(button(gate, /^Brief for api/)).toContainText('to some');
  expect(world.prompts().at(-1)?.prompt).toMatch(/Name a number\.[^]*The design names no number\./);
  await button(gate, 'Next: Develop').click();
  await button(gate, 'Answer').click();
  await gate.getByRole('textbox').fill('Fifty it is.');
  await button(gate, 'Answer').click();
  await expect(lane(page, 'api')).toContainText('Set to 50.');
  await button(gate, 'Next: Test').click();

  await expect(conversation(page)).toContainText('Testing.');
  await tell(page, 'Count them too');
  await expect(page.getByRole('list', { name: 'Follow-ups that wait' })).toContainText('Count them too');
  await page.getByRole('switch', { name: 'Go on by itself' }).click();
  await button(ribbon(page), 'Pause').click();
  await expect(gate).toContainText('Paused');
  await look(page, 'paused');
  world.write(go, '');
  await expect(conversation(page)).toContainText('Tested.');
  expect(world.prompts().filter(({ prompt }) => prompt.includes('stage "Docs"'))).toEqual([]);
  await button(ribbon(page), 'Resume').click();

  await expect(button(gate, 'Approve and merge')).toBeVisible();
  await expect(status).toHaveText('Waiting for you');
  await stage(page, 'Test').click();
  await expect(conversation(page)).toContainText(/Tested\..*Count them too.*Counted\./s);
  await look(page, 'stage-earlier');
  await stage(page, 'Docs').click();
  await expect(conversation(page)).toContainText('Documented.');
});

test('eight lanes stream side by side while a follow-up is typed for one of them', async ({
  page,
  world,
}) => {
  const names = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight'];
  const stream = Array.from({ length: 3000 }, (_, at) => [
    { say: `Line **${at}** of it.\n\n` },
    { pause: 30 },
  ]);
  world.agent([{ do: [...stream.flat(), 'hang'] }]);
  const run = await start(world, await Promise.all(names.map((name) => world.makeRepo(name))), '[develop]');
  await world.open(`/r/${run}`, { theme: 'dark' });
  for (const name of names) await expect(lane(page, name)).toContainText('Line');
  const before = await Promise.all(names.map((name) => lane(page, name).innerText()));

  await button(page, 'To: All lanes').click();
  await page.getByRole('menuitemradio', { name: 'five' }).click();
  await followUp(page).pressSequentially('Mind the cache');
  await followUp(page).press('Enter');
  await expect(page.getByRole('list', { name: 'Follow-ups that wait' })).toHaveText('Mind the cachefive');
  for (const [index, name] of names.entries())
    await expect.poll(() => lane(page, name).innerText()).not.toBe(before[index]);
  await shoot(page, 'eight-lanes');
  await button(page, 'Show only two').click();
  await expect(conversation(page)).toHaveCount(1);
  await expect(button(page, 'To: two')).toBeVisible();
});

test('many briefs fold into one line, and a stage that changed nothing is not green', async ({
  page,
  world,
}) => {
  world.agent([{ do: [{ say: 'Nothing to do.' }] }]);
  const repos = await Promise.all(['one', 'two', 'three', 'four'].map((name) => world.makeRepo(name)));
  await world.open(`/r/${await start(world, repos, '[develop, test]')}`);
  const gate = page.getByRole('main').getByRole('article');
  await expect(button(gate, /^Changes/)).toHaveText('ChangesNo file has changed');
  const briefs = button(gate, /^Briefs for 4 projects/);
  await briefs.click();
  for (const name of ['one', 'two', 'three', 'four'])
    await gate.getByRole('checkbox', { name: `Skip ${name}` }).setChecked(name !== 'two');
  await briefs.click();
  await expect(briefs).toContainText('Skipped: one, three, four');
  await expect(gate.getByRole('checkbox')).toHaveCount(0);
});
