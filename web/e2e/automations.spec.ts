// Schedules, their executions, spells and workers.

import { join } from 'node:path';
import { openInPlace } from './chatting';
import { look, PHONE } from './launching';
import { expect, test } from './world';

const MARKUP = '<img src=x onerror=alert(1)>';
const GREET = `
name: greet
description: Greets ${MARKUP}
arguments:
  who: { type: string, required: true }
  tone: { type: string, default: calm, enum: [calm, loud] }
steps:
  - { id: say, type: bash, config: { command: 'echo "hello {args.who}, {args.tone}"' } }
`;
const POST = `
name: post
steps:
  - id: send
    type: bash
    capabilities: { net: [api.example.com], credentials: [SHOP_TOKEN] }
    config: { command: 'test -n "{credentials.SHOP_TOKEN}"' }
`;
const NIGHTLY = `
name: nightly
isolation: none
args:
  size: { type: string, default: small, options: [small, large] }
steps:
  - { id: part, action: run.start, with: { workflow: story, task: Its first story } }
  - { id: ask, gate: { question: Which colour?, default: teal } }
  - { id: fetch, needs: [net], run: "echo {{ steps.ask.output }} {{ args.size }} > chosen.txt" }
`;

test('a schedule is made, trusted, run, read, disabled and deleted, and a spell is cast', async ({
  world,
  page,
}) => {
  world.write('.claude/spells/greet.yaml', GREET);
  world.write('.claude/spells/post.yaml', POST);
  await openInPlace(world);
  await world.open('/automations');
  const dialog = page.getByRole('dialog');
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
  const line = (name: string) => page.getByRole('group', { name, exact: true });
  const pick = async (picker: RegExp, option: RegExp) => {
    await button(picker).click();
    await page.getByRole('menuitemradio', { name: option }).click();
  };

  await test.step('create', async () => {
    await expect(page.getByText('No schedules yet')).toBeVisible();
    await page.keyboard.press('n');
    await pick(/^What runs/, /^greet/);
    await dialog.getByLabel('who').fill(MARKUP);
    await pick(/^tone/, /loud/);
    await dialog.getByLabel('Cron').fill('0 9 * *');
    await expect(dialog.getByRole('alert')).toContainText('expected 5 fields');
    await expect(button('Create')).toBeDisabled();
    await dialog.getByLabel('Cron').fill('0 9 29 2 *');
    await dialog.getByLabel('Time zone').fill('Asia/Shanghai');
    await expect(dialog.getByRole('listitem')).toHaveText(Array(5).fill(/Feb 29, .* 09:00 GMT\+8/));
    await button(/^Limits/).click();
    await dialog.getByLabel('Turns a run').fill('7');
    await expect(line('Permissions')).toContainText('Commands');
    await look(page, 'automations-create');
    await button('Create').click();
    await expect(line('greet')).toContainText(
      'At 09:00, on day 29 of the month, only in February · Asia/Shanghai',
    );
    await expect(line('greet')).toContainText('7 turns');
    await expect(page.getByText('flowsmith daemon install')).toBeVisible();
  });

  await test.step('trust, run and read', async () => {
    await expect(line('greet')).toContainText('Held for trust');
    await button('Review…').click();
    await expect(line('Permissions')).toContainText('say');
    await expect(line('Steps')).toContainText('echo "hello');
    await button('Trust').click();
    await button('Run now').click();
    await line('greet').getByRole('link', { name: /^Done/ }).click();
    await button(/say/).click();
    await expect(dialog).toContainText(`hello ${MARKUP}, loud`);
    await page.keyboard.press('Escape');
    // What the command line starts shows by itself.
    await world.sh('flowsmith schedule run a1');
    await expect(button(/Started by hand.*Done/)).toHaveCount(2);
    await look(page, 'automations-executions');
  });

  await test.step('disable, break and delete', async () => {
    await page.getByRole('link', { name: 'Schedules' }).click();
    await page.getByRole('switch').click();
    await expect(line('greet')).toContainText('Disabled');
    expect(await world.call('schedule/list')).toMatchObject([{ state: 'disabled', next_at: null }]);
    await page.getByRole('switch').click();
    await expect(line('greet')).toContainText('Feb 29');
    await world.sh('mv .claude/spells/greet.yaml .; flowsmith schedule list; mv greet.yaml .claude/spells');
    await expect(line('greet')).toContainText('Broken');
    await line('greet').getByRole('button', { name: 'More actions' }).click();
    await page.getByRole('menuitem', { name: 'Delete…' }).click();
    await button('Delete').click();
    await expect(page.getByText('No schedules yet')).toBeVisible();
  });

  await test.step('workers and spells', async () => {
    await page.getByRole('link', { name: 'Workers' }).click();
    await expect(line('Scheduler')).toContainText('Idle');
    await page.getByRole('link', { name: 'Spells' }).click();
    await expect(line('greet')).toContainText(`Greets ${MARKUP}`);
    await expect(line('post')).toContainText('Network api.example.com');
    await button('post as a workflow').click();
    await expect(dialog).toContainText(/needs:[^]*SHOP_TOKEN/);
    await look(page, 'automations-converted');
    await page.keyboard.press('Escape');
    await line('post').getByRole('button', { name: 'Cast…' }).click();
    await expect(dialog).toContainText('A credential is missing');
    await page.setViewportSize(PHONE);
    await look(page, 'automations-cast-phone');
    await button('Store SHOP_TOKEN').click();
    await expect(page.getByRole('textbox', { name: 'Value' })).toBeFocused();
    await page.keyboard.type('a-token\n');
    await expect(page.getByRole('dialog', { name: 'Cast post' })).not.toContainText('is missing');
    await page.keyboard.press('Escape');
    await line('greet').getByRole('button', { name: 'Cast…' }).click();
    await dialog.getByLabel('who').fill('Ada');
    await page.keyboard.press('Enter');
    await button(/say/).click();
    await expect(dialog).toContainText('hello Ada, calm');
  });
});

test("a launch shows a step's permissions and an argument's options, and a run its question's default and the runs that it started", async ({
  world,
  page,
}) => {
  world.write(join(world.home, 'workflows/nightly.yaml'), NIGHTLY);
  world.write(
    join(world.home, 'workflows/story.yaml'),
    'isolation: none\nsteps: [{ id: work, run: "true" }]',
  );
  await openInPlace(world);
  await world.open('/runs');
  await expect(page.getByRole('group', { name: 'api' })).toBeVisible();
  await page.keyboard.press('r');
  const permissions = page.getByRole('group', { name: 'Permissions' });
  await expect(page.getByRole('dialog')).toContainText('sh test.sh');
  await expect(permissions).toHaveCount(0);
  await page.getByRole('button', { name: /^Workflow/ }).click();
  await page.getByRole('menuitemradio', { name: /^nightly/ }).click();
  await expect(permissions).toContainText(/fetch\s*Network/);
  await page.getByRole('button', { name: 'size: small' }).click();
  await page.getByRole('menuitemradio', { name: 'large' }).click();
  await look(page, 'launch-permissions');
  await page.getByRole('button', { name: 'Start run' }).click();
  await expect(page.getByRole('button', { name: 'teal Default' })).toBeVisible();
  await look(page, 'question-default');
  await page.getByRole('button', { name: 'teal Default' }).click();
  await expect.poll(() => world.sh('cat chosen.txt || true')).toBe('teal large');
  await page.getByRole('region', { name: 'The runs that it started' }).getByText('Its first story').click();
  await expect(page).toHaveURL(/\/r\/r2$/);
});
