// Runs that keep a record, from the `/` menu through their gates to the merge, on the sample shop of the testkit.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { composer, ended, openInPlace, say, send } from './chatting';
import { look, PHONE } from './launching';
import type { Turn } from './standIn';
import { expect, shoot, test, type World } from './world';

const SHOP = join(import.meta.dirname, '../../crates/testkit/shop');

/** `turns` take precedence over the sample's. */
async function stock(world: World, turns: Turn[]): Promise<void> {
  await world.sh(`git rm -rq .; cp -R "${SHOP}/project/." .; git add -A; git commit -qm shop`);
  world.agent([...turns, ...(JSON.parse(readFileSync(join(SHOP, 'turns.json'), 'utf8')) as Turn[])]);
}

const gate = (page: Page, name: string | RegExp) => page.getByRole('article', { name });
const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const press = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true }).click();

/** With FLOWSMITH_SHOTS set, saves the page from top to bottom: wide and on a phone, light and dark. */
async function pictures(page: Page, name: string, height = 900): Promise<void> {
  const size = page.viewportSize();
  if (!process.env.FLOWSMITH_SHOTS || !size) return;
  for (const width of [1440, PHONE.width]) {
    await page.setViewportSize({ width, height });
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme });
      await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
      await shoot(page, `record-${name}-${width}-${colorScheme}`);
    }
  }
  await page.setViewportSize(size);
}

async function unfold(within: Locator): Promise<void> {
  const folded = within.getByRole('button', { expanded: false });
  await expect(folded.first()).toBeVisible();
  while ((await folded.count()) > 0) await folded.first().click();
}

test('a vague task goes from the slash menu through every gate to a merge', async ({ page, world }) => {
  await stock(world, [{ when: 'Good morning', once: true, do: [{ say: 'Hello.' }] }]);
  await openInPlace(world);
  const chat = await send(world, 'Good morning');
  await ended(world, chat);
  await world.open(`/s/${chat}`, { theme: 'system' });
  await composer(page).pressSequentially('/flow-d');
  await page.getByRole('option', { name: /^\/flow-deep/ }).click();
  const card = page.getByRole('dialog');
  await card.getByRole('textbox', { name: 'Task' }).fill('Improve the shop --no-confirm --no-distill');
  await expect(card.getByRole('group', { name: 'Steps' })).toContainText('Goal contract');
  await pictures(page, 'launch');
  await press(card, 'Start run');

  // In the chat's place.
  const vague = gate(page, 'Which quality matters most?');
  await expect(vague.getByRole('button', { name: /Recommended$/ })).toBeVisible();
  await expect(page.getByRole('button', { name: /Stage \d+ of \d+ · Goal contract/ })).toBeVisible();
  await pictures(page, 'question');
  await press(vague, /Recommended$/);
  const contract = gate(page, 'Agree to the goal contract');
  await expect(contract.getByRole('listitem').first()).toContainText('SC-001');
  await expect(region(page, 'Contract')).toContainText('Not verified yet');
  await pictures(page, 'contract', 1500);
  await press(contract, 'Send back');
  await contract.getByRole('textbox').fill('Leave TAXES out');
  await press(contract, 'Send back');
  await press(contract, 'Agree');
  await press(gate(page, /When does a cart/), /Recommended$/);
  expect(world.prompts().filter(({ prompt }) => prompt.includes('Leave TAXES out'))).not.toEqual([]);
  const cent = gate(page, /Who gets an odd cent/);
  await cent.getByRole('textbox').fill('The shop, as the till does');
  await press(cent, 'Answer');

  // On Home.
  await page.getByRole('link', { name: /^Home/ }).click();
  const panel = gate(page, 'Panel: 1 decision is yours');
  await expect(panel).toContainText('Hard to undo');
  await expect(panel.getByRole('radio', { name: /discount field.*Recommended/ })).toBeChecked();
  await pictures(page, 'decisions');
  await panel.getByRole('radio', { name: /Leave it as it is/ }).check();
  await page.reload();
  await expect(panel.getByRole('radio', { name: /Leave it as it is/ })).toBeChecked();
  await look(page, 'record-decisions');
  await press(panel, 'Apply my choices');
  await gate(page, 'Approve the plan').getByRole('link').first().click();

  // On the run's page.
  const stages = page.getByRole('list', { name: 'Stages' });
  await expect(stages.locator('[aria-current=step]')).toContainText('Approve the plan');
  await pictures(page, 'plan', 1500);
  await press(gate(page, 'Approve the plan'), 'Agree');
  const criterion = gate(page, /Is SC-004 met/);
  await expect(criterion).toBeVisible({ timeout: 120_000 });
  await expect(region(page, 'Contract')).toContainText('PARTIAL');
  await pictures(page, 'partial', 1500);
  await press(criterion, 'It is met');

  const approval = gate(page, 'Review the work');
  await expect(approval.getByText('DONE', { exact: true })).toHaveCount(1);
  await pictures(page, 'approval', 1900);
  await press(approval.getByRole('row', { name: /SC-001/ }), /^Log of/);
  await expect(page.getByRole('dialog')).toContainText('OK');
  await page.keyboard.press('Escape');
  await press(approval, 'Approve and merge');
  await expect(page.getByText(/^Merged into main as/)).toBeVisible();
  expect(await world.sh('git diff --name-only main^ main')).toContain('shop/discount.py');

  await unfold(region(page, 'Decisions'));
  await expect(region(page, 'Decisions')).toContainText('The shop, as the till does');
  await expect(
    page.getByRole('button', { name: /no field for its discount You: left as it is/ }),
  ).toBeVisible();
  await expect(page.getByRole('button', { name: /is not documented Auto: adopted/ })).toBeVisible();
  await unfold(region(page, 'Evidence'));
  await expect(region(page, 'Evidence')).toContainText(/Put back.*kept in commit \w+.*Cause confirmed/s);
  await expect(page.getByRole('img', { name: /2 now, with a target of/ })).toBeVisible();
  await expect(page.getByRole('group', { name: 'Rounds' })).toContainText(/12Reverted.*2Kept/s);
  for (const name of ['Contract', 'Plan', 'Groundwork']) await unfold(region(page, name));
  await look(page, 'record-merged');
  await pictures(page, 'merged', 7000);
  await page.getByRole('link', { name: 'Steps', exact: true }).click();
  await expect(page.getByRole('button', { name: /Goal contract/, expanded: false })).toBeVisible();
  await pictures(page, 'steps');
  await page.goBack();
  await press(region(page, 'Notes'), 'Exploration');
  await expect(region(page, 'Notes')).toContainText(
    /First question:.*around total\(\)\?\s*ThinkingDiscussion/s,
  );
  await press(page, /^findings\.md/);
  await expect(region(page, '.plan/findings.md').getByRole('img', { name: 'Diagram' })).toBeVisible();

  await page.setViewportSize(PHONE);
  await world.open('/r/r1', { language: 'zh', theme: 'dark' });
  await expect(region(page, '目标契约')).toContainText('已完成');
  await press(page, /个阶段/);
  await expect(page.getByRole('list', { name: '阶段' })).toContainText('专家评审');
  await look(page, 'record-zh');
});

test('the card takes typed flags, gives advice and resumes a run, whose shards are ticked off', async ({
  page,
  world,
}) => {
  const shard = (id: string) => ({ id, title: `All of ${id}`, paths: [id] });
  const report = (id: string, anchor: string): Turn => ({
    when: `Read shard ${id}`,
    do: [{ json: { covered: [id], conclusions: [{ text: 'It calls `price()`.', anchor }], leads: [] } }],
  });
  const cut = { scope: ['shop', 'tests'], shards: [shard('shop'), shard('tests')] };
  await stock(world, [
    { when: 'Cut this read-only task', do: [{ json: cut }] },
    report('shop', 'shop/cart.py:5'),
    report('tests', 'tests/test_cart.py:8'),
    { when: 'Answer this task', once: true, do: ['hang'] },
    { when: 'Answer this task', do: [{ say: 'Only `total` looks prices up.' }] },
    { when: 'Do this task', do: ['hang'] },
  ]);
  await world.sh('flowsmith run "List where prices are looked up" -w multi-agent --detach');
  await expect.poll(() => world.prompts().length).toBe(4);
  await world.sh('flowsmith abort r1; flowsmith wait r1 || true');
  const workspace = await openInPlace(world);
  await world.open(`/w/${workspace}`, { theme: 'system' });

  await say(page, '/flow-deep --lang zh fix the typo in README.md');
  const card = page.getByRole('dialog');
  const task = card.getByRole('textbox', { name: 'Task' });
  await expect(card.getByRole('button', { name: 'Use flow' })).toBeVisible();
  await pictures(page, 'advice');
  await press(card, 'Use flow');
  await expect(task).toHaveValue('fix the typo in README.md');
  await task.fill('--quik fix the typo');
  await expect(card).toContainText('--quik is no option of this workflow');
  await task.fill('--quick fix the typo');
  await press(card, /^\d+ options --quick --lang zh$/);
  await pictures(page, 'options');
  await card.getByRole('searchbox').fill('--deep');
  await card.getByRole('checkbox', { name: 'deep' }).check();
  await expect(card.getByRole('alert').last()).toContainText('exclude each other');
  await look(page, 'record-refused');
  await card.getByRole('checkbox', { name: 'deep' }).uncheck();
  await press(card, 'Start run');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('fix the typo');
  await expect(page.locator('[aria-current=step]')).toContainText('Execute');
  await expect(page.getByRole('list', { name: 'Stages' })).not.toContainText('Prompt');
  await expect.poll(() => world.prompts().at(-1)?.prompt).toContain('Chinese');
  await pictures(page, 'working');

  await world.open(`/w/${workspace}`);
  await say(page, '/multi-agent Count the prices');
  await press(card, 'Resume r1');
  await expect(page).toHaveURL(/\/r\/r1$/);
  await unfold(region(page, 'Shards'));
  await expect(region(page, 'Shards')).toContainText(/2 of 2 ticked off.*shop\/cart\.py:5/s);
  await expect(region(page, 'Notes')).toHaveText('NotesAnswerOnly total looks prices up.');
  await look(page, 'record-shards');
  await pictures(page, 'shards', 1200);
});
