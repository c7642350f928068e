// The card that starts a staged run, from the panel, from a chat and from an agent's proposal.

import type { Locator, Page } from '@playwright/test';
import { composer, ended, openInPlace, say, send } from './chatting';
import { addAgent, look, PHONE } from './launching';
import { expect, test } from './world';

async function pick(page: Page, within: Locator, picker: string, option: string): Promise<void> {
  await within.getByRole('button', { name: picker }).first().click();
  await page.getByRole('menuitemradio', { name: option }).click();
}

const HOOKED = `version: 1
name: hooked
stages: [requirement, design, develop, test, review]
hooks:
  - { id: lint, title: Lint, when: after-stage, stage: develop, run: "sh api/test.sh" }
  - { id: cover, title: Coverage, when: after-stage, stage: test, run: "true" }
  - { id: notes, title: Release notes, when: after-run, prompt: "Write the notes", tools: [read, edit] }
`;

test('the run is as the card was left: its projects, stages, agents, lenses, hooks and landing', async ({
  world,
  page,
}) => {
  addAgent(world, 'other', [{ do: ['hang'] }]);
  world.agent([{ do: ['hang'] }]);
  world.write(`${world.home}/workflows/hooked.yaml`, HOOKED);
  const folders = [
    world.repo,
    ...(await Promise.all(['web', 'docs', 'old'].map((it) => world.makeRepo(it)))),
  ];
  const { id } = await world.call('workspace/create', { isolation: 'worktree', folders });
  await world.open(`/w/${id}/runs`);
  await page.getByRole('main').getByRole('button', { name: 'New run' }).last().click();
  const card = page.getByRole('dialog');
  const row = (name: string) => card.getByRole('listitem', { name, exact: true });
  const start = card.getByRole('button', { name: 'Start run' });
  await pick(page, card, 'Workflow:', 'hooked');
  await expect(row('Review')).toContainText('4 lenses');
  await expect(start).toBeDisabled();
  await card.getByRole('textbox', { name: 'Requirement' }).fill('Limit the list of users');
  await look(page, 'launch-stages');

  await pick(page, card, 'old:', 'Left out');
  await pick(page, card, 'docs:', 'Read only');
  await expect(row('Develop')).toContainText('api, web');
  await row('Test').getByRole('checkbox').uncheck();
  await expect(row('Coverage')).toContainText('Off with Test');
  await row('Lint').getByRole('checkbox').uncheck();
  await pick(page, row('Release notes'), 'Agent:', 'other');
  await pick(page, row('Design'), 'Agent:', 'other');

  const stages = card.getByRole('region', { name: 'Stages' }).getByRole('listitem');
  await card.getByRole('button', { name: 'Move Requirement' }).focus();
  for (const key of ['ArrowDown', 'ArrowDown', 'ArrowUp']) await page.keyboard.press(key);
  await expect(stages).toHaveText([/^Design/, /^Requirement/, /^Develop/, /^Test/, /^Review/]);
  await card.getByRole('button', { name: 'Move Test' }).dragTo(row('Review'));
  await expect(stages.last()).toHaveText('Test');

  await card.getByRole('button', { name: 'Details of Review' }).click();
  await row('Review').getByRole('checkbox', { name: 'Performance' }).uncheck();
  await pick(page, row('Review').getByRole('group', { name: 'Security' }), 'Agent:', 'other');
  await card.getByRole('button', { name: 'Details of Develop' }).click();
  await pick(page, row('Develop').getByRole('group', { name: 'web' }), 'Agent:', 'other');
  await pick(page, row('Develop'), 'Tier:', 'Full access');
  await row('Develop').getByRole('checkbox', { name: 'Always wait for me' }).check();
  await look(page, 'launch-details');
  await card.getByRole('switch', { name: 'Go on by itself' }).click();
  await expect(card.getByRole('region', { name: 'What will happen' })).toContainText('Unconfined');
  await card.getByRole('radio', { name: 'Pull requests' }).click();
  await expect(card.locator('footer').getByRole('alert')).toContainText(/\bgh\b|remote/);
  await look(page, 'launch-options');
  await card.getByRole('radio', { name: 'Merge' }).click();
  await start.click();

  await expect(page).toHaveURL(/\/r\/r1$/);
  expect(await world.call('run/get', { run: 'r1' })).toMatchObject({
    task: 'Limit the list of users',
    auto: true,
    landing: 'merge',
    projects: [{ name: 'api' }, { name: 'web' }, { name: 'docs' }],
    stages: [
      { id: 'design', workers: [{ agent: 'other' }] },
      { id: 'requirement', workers: [{ agent: 'scripted' }] },
      {
        id: 'develop',
        gate: true,
        tier: 'full-access',
        workers: [
          { lane: 'api', agent: 'scripted' },
          { lane: 'web', agent: 'other' },
        ],
      },
      {
        id: 'review',
        workers: [{ lane: 'correctness' }, { lane: 'security', agent: 'other' }, { lane: 'conventions' }],
      },
    ],
    hooks: [{ id: 'notes', agent: 'other' }],
  });

  world.write(`${world.home}/stages/extra.yaml`, 'version: 1\nprompt: Do more.\n');
  world.write(
    `${world.home}/workflows/hooked.yaml`,
    HOOKED.replace('review]', 'review, extra]\nlanding: pull-request'),
  );
  await world.call('library/delete', { kind: 'stage', source: 'user', name: 'extra' });
  await page.setViewportSize(PHONE);
  await world.open(`/w/${id}/runs`, { language: 'zh', theme: 'dark' });
  await page.getByRole('main').getByRole('button', { name: '新建运行' }).last().click();
  await pick(page, card, '工作流:', 'hooked');
  await card.getByRole('radio', { name: '合并' }).click();
  await card
    .getByRole('button', { name: /的详细设置/ })
    .nth(2)
    .click();
  await expect(card.getByRole('alert')).toContainText('extra');
  await look(page, 'launch-phone');
});

test('from a chat the card holds the last messages, and the person stays in the chat', async ({
  world,
  page,
}) => {
  await openInPlace(world);
  world.agent([{ when: 'You are at the stage', do: ['hang'] }, { do: [{ say: 'I see.' }] }]);
  const chat = await send(world, 'Lists are slow');
  await ended(world, chat);
  await ended(world, await send(world, '每页最多 50 个', chat));
  world.write('.flowsmith/config.yaml', 'setup: echo installed\n');
  await world.sh('git commit -qam setup');
  await world.open(`/s/${chat}`);
  await composer(page).pressSequentially('/stand');
  await page.getByRole('option', { name: /^\/standard/ }).click();
  const card = page.getByRole('dialog');
  const requirement = card.getByRole('textbox', { name: 'Requirement' });
  await expect(requirement).toHaveValue('Lists are slow\n\n每页最多 50 个');
  expect(world.prompts()).toHaveLength(2);
  await requirement.fill('');
  await expect(card.getByRole('button', { name: 'Start run' })).toBeDisabled();
  await card.getByRole('button', { name: 'Cancel' }).click();

  await say(page, '/standard Limit the lists');
  await expect(requirement).toHaveValue('Limit the lists');
  await card.getByRole('button', { name: 'Review them' }).click();
  await page.getByRole('dialog', { name: 'Trust api?' }).getByRole('button', { name: 'Trust' }).click();
  const stages = card.getByRole('region', { name: 'Stages' }).getByRole('checkbox');
  await expect(stages).toHaveCount(5);
  for (const stage of await stages.all()) await stage.uncheck();
  await expect(card.getByRole('alert')).toHaveText('Switch on at least one stage.');
  await card.getByRole('checkbox', { name: 'Develop' }).check();
  await requirement.press('Control+Enter');
  await expect(page.getByRole('region', { name: 'Progress' })).toContainText('Step 1 of 1');
  await expect(page).toHaveURL(new RegExp(`/s/${chat}$`));
  expect(await world.call('run/get', { run: 'r1' })).toMatchObject({ chat, stages: [{ id: 'develop' }] });
});

test("a workflow's name never reaches a chat's agent, even if it is broken or the list is late", async ({
  world,
  page,
}) => {
  world.write(`${world.home}/workflows/odd.yaml`, 'version: 1\nname: odd\nstages: [nowhere]\n');
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.routeWebSocket(/./, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage(async (message) => {
      if (message.includes('workflow/list')) await released;
      server.send(message);
    });
  });
  await world.open(`/w/${await openInPlace(world)}`);
  await say(page, '/odd Limit the lists');
  release();
  const card = page.getByRole('dialog');
  await expect(card.getByRole('textbox').first()).toHaveValue('Limit the lists');
  await expect(card.getByRole('alert')).toContainText('nowhere');
  expect(world.prompts()).toEqual([]);
});

test.describe('with a real CLI', () => {
  test.use({ agents: ['claude'] });

  test('a proposed run gets feedback, is declined, is adjusted, or starts as it is', async ({
    world,
    page,
  }) => {
    test.slow();
    await openInPlace(world);
    const plan = { task: 'Limit the lists', approach: 'Page by cursor.', workflow: 'standard' };
    const propose = { mcp: { tool: 'propose_plan', arguments: plan } };
    await world.model.on('Lists are slow', [propose, propose, propose, propose, { say: 'That is all.' }]);
    await world.model.on('You are at the stage', ['hang']);
    const first = { folder: world.repo, message: 'Lists are slow', agent: 'claude', attachments: [] };
    const { id: chat } = await world.call('session/send', first);
    const results = async () =>
      (await world.model.requests()).flatMap(({ toolResults }) => toolResults).join();
    const gate = (id: string) => page.locator(`[data-gate="${id}"]`);
    await world.open(`/s/${chat}`);

    await expect(gate('g1')).toContainText('Page by cursor.', { timeout: 60_000 });
    await expect(gate('g1').getByRole('group', { name: 'Stages' })).toContainText('RequirementDesignDevelop');
    await look(page, 'launch-proposal');
    await gate('g1').getByRole('button', { name: 'Give feedback' }).click();
    await page.keyboard.type('Offsets will do');
    await page.keyboard.press('Control+Enter');
    await expect.poll(results).toContain('Offsets will do');
    await gate('g2').getByRole('button', { name: 'Decline' }).click();

    await gate('g3').getByRole('button', { name: 'Adjust…' }).click();
    expect(await world.call('run/list')).toEqual([]);
    const card = page.getByRole('dialog');
    await expect(card.getByRole('textbox', { name: 'Requirement' })).toHaveValue(/^Limit the lists/);
    await card.getByRole('checkbox', { name: 'Test' }).uncheck();
    await card.getByRole('button', { name: 'Start run' }).click();
    await expect.poll(results).toContain('r1');
    const adjusted = await world.call('run/get', { run: 'r1' });
    expect([adjusted.chat, adjusted.stages.length]).toEqual([chat, 4]);

    await page.getByRole('button', { name: 'The chat waits for you' }).click();
    await gate('g4').getByRole('button', { name: 'Start as proposed' }).click();
    await expect.poll(results).toContain('r2');
    expect((await world.call('run/get', { run: 'r2' })).stages).toHaveLength(5);
    await expect(page).toHaveURL(new RegExp(`/s/${chat}$`));
  });
});
