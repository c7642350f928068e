// Gates of every kind, and the labels that a person judges work by.

import type { Locator, Page } from '@playwright/test';
import { accessible, expect, shoot, test } from './world';

const PHONE = { width: 390, height: 844 };
const writes = (text: string, path = 'a.txt') => ({ write: { path, text } });

async function look(page: Page, name: string): Promise<void> {
  await shoot(page, name);
  await accessible(page);
}

/** The colour and the drawing of a label's icon. */
function markOf(gate: Locator, word: string): Promise<[string, string]> {
  return gate
    .getByText(word, { exact: true })
    .first()
    .evaluate((label) => {
      const icon = label.closest('p')?.querySelector('svg') as SVGElement;
      return [getComputedStyle(icon).color, icon.innerHTML] as [string, string];
    });
}

test('the five labels differ in word, icon and colour, and an edit voids an approval', async ({
  world,
  page,
}) => {
  world.agent([
    {
      when: 'Break',
      do: [
        writes('BROKEN\n'),
        writes('if grep BROKEN a.txt; then exit 1; fi\n', 'test.sh'),
        { say: 'All tests pass.' },
      ],
    },
    { do: [writes('new\n'), { say: 'All tests pass.' }] },
  ]);
  const docs = await world.makeRepo('docs', { 'a.txt': 'old\n' });
  const good = await world.call('run/start', { folder: world.repo, task: 'Renew the greeting' });
  const bad = await world.call('run/start', {
    folder: world.repo,
    task: 'Break the greeting',
    args: { rounds: '1' },
  });
  const loose = await world.call('run/start', {
    folder: docs,
    task: 'Reword the guide',
    tier: 'full-access',
  });
  const main = page.getByRole('main');
  const gate = main.getByRole('article', { name: 'Review the work' });

  await world.open(`/r/${loose.id}`);
  await expect(gate).toContainText('No check has run in this project.');
  const marks = [await markOf(gate, 'Unverified'), await markOf(gate, 'Unconfined')];
  await look(page, 'unverified');

  await world.open(`/r/${good.id}`);
  marks.push(await markOf(gate, 'Verified'));
  world.write(`${good.worktrees[0]?.path}/a.txt`, 'edited\n');
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  marks.push(await markOf(gate, 'Stale'));
  await look(page, 'stale');
  await gate.getByRole('button', { name: 'Approve and merge' }).click();
  await expect(page.getByText('Not approved: the work has changed')).toBeVisible();
  await expect(gate).toContainText('Verified');
  expect(await world.sh('cat a.txt')).toBe('old');

  await page.setViewportSize(PHONE);
  await world.open(`/r/${bad.id}`);
  marks.push(await markOf(gate, 'Checks failed'));
  expect(new Set(marks.flat()).size).toBe(10);
  await expect(gate.getByRole('group', { name: 'Output of sh test.sh' })).toHaveText('BROKEN');
  await expect(gate).toContainText('It passes on the base');
  await expect(gate).toContainText('changes 1 existing test or check file');
  await look(page, 'failed-phone');
  await gate.getByRole('button', { name: 'Log of sh test.sh' }).click();
  await expect(page.getByRole('dialog')).toContainText('BROKEN');
  await page.keyboard.press('Escape');
  await gate.getByRole('button', { name: 'Approve anyway' }).click();
  expect((await world.call('run/get', { run: bad.id })).status).toBe('waiting');
  await page.getByRole('dialog').getByRole('button', { name: 'Approve anyway' }).click();
  await expect(main).toContainText('Merged into main');
  await expect(page.getByRole('region', { name: 'Evidence' })).toContainText('Checks failed');

  await world.open('/runs');
  const rows = main.getByRole('link', { name: /greeting|guide/ });
  await expect(rows).toHaveText([
    /Reword.*Unconfined.*Unverified/,
    /Break.*Merged.*Checks failed/,
    /Renew.*Verified/,
  ]);
  await look(page, 'history-phone');
  await page.setViewportSize({ width: 1440, height: 900 });
  await look(page, 'history');
  await main.getByRole('radio', { name: 'Waiting' }).click();
  await main.getByRole('searchbox').fill('GREETING');
  await expect(rows).toHaveText([/Renew/]);
});

test('a question, an interrupted step and a failed one are each answered in their own way', async ({
  world,
  page,
}) => {
  world.write(
    '.flowsmith/workflows/ship.yaml',
    `steps:
  - { id: where, gate: { question: Where should it go?, options: ["2", "1"] } }
  - { id: why, gate: { question: Why? } }
  - { id: upload, run: "echo started; sleep 600" }
  - { id: announce, run: "echo cannot reach {{ steps.where.output }} for {{ steps.why.output }}; exit 3", on_failure: ask }
  - { id: last, run: "echo no disk; exit 1" }
`,
  );
  const run = await world.call('run/start', {
    folder: world.repo,
    workflow: 'ship',
    task: 'Ship the release',
  });
  await world.open(`/r/${run.id}`);
  const main = page.getByRole('main');
  const gate = main.getByRole('article');
  await expect(gate).toContainText('Where should it go?');
  await look(page, 'question');
  await gate.getByRole('button', { name: '2' }).click();
  await gate.getByRole('textbox', { name: 'Your answer' }).fill('the demo');
  await gate.getByRole('button', { name: 'Answer' }).click();
  await expect(page.getByRole('region', { name: 'The step’s log' }).getByText(/^started/)).toBeVisible();
  await world.restart();
  await expect(gate).toContainText('The step "upload" was interrupted');
  await look(page, 'interrupted');
  await gate.getByRole('button', { name: 'Go on without it' }).click();
  await expect(gate).toContainText('cannot reach 2 for the demo');
  await look(page, 'failure');
  await gate.getByRole('button', { name: 'Run the step again' }).click();
  await expect(main.getByRole('button', { name: /^Waiting for you announce/ })).toContainText('2 attempts');
  await gate.getByRole('button', { name: 'Go on without it' }).click();
  await expect(page.getByRole('region', { name: 'Summary' })).toContainText('The run failed');
  await expect(main).not.toContainText('flowsmith resume');
  await expect(main.getByRole('button', { name: 'Resume' })).toBeVisible();
  await expect(main.getByRole('heading', { level: 1 }).locator('..')).toContainText('Failed');
  await look(page, 'run-failed');
});

test('two devices see a permission, the first answer wins, and the second is told', async ({
  world,
  page,
  context,
}) => {
  const asks = (title: string) => ({
    ask: { title, then: [{ say: `Did ${title}.` }], else: [{ say: `Skipped ${title}.` }] },
  });
  world.agent([{ do: [asks('Deploy to staging'), asks('Drop the cache')] }]);
  await world.call('session/send', { folder: world.repo, message: 'Put the release out' });
  await expect.poll(() => world.call('gate/list')).toHaveLength(1);

  // The phone's answers are slow to arrive.
  const phone = await context.newPage();
  const slow = Promise.withResolvers<void>();
  await phone.routeWebSocket(/rpc/, (socket) => {
    const daemon = socket.connectToServer();
    socket.onMessage((message) => {
      if (message.includes('gate/answer')) void slow.promise.then(() => daemon.send(message));
      else daemon.send(message);
    });
  });
  await phone.setViewportSize(PHONE);
  await world.open('/');
  await phone.goto(world.url);
  const on = (device: Page, name: string) => device.getByRole('main').getByRole('article', { name });
  await expect(on(phone, 'Deploy to staging')).toContainText('Put the release out');
  await look(phone, 'permission-phone');
  await on(phone, 'Deploy to staging').getByRole('button', { name: 'Deny', exact: true }).click();
  await on(page, 'Deploy to staging').getByRole('button', { name: 'Allow', exact: true }).click();
  await expect(on(phone, 'Deploy to staging')).toBeHidden();
  slow.resolve();
  await expect(phone.getByText('Your answer was not used.')).toBeVisible();

  await on(phone, 'Drop the cache').getByRole('button', { name: 'Deny with a reason' }).click();
  await phone.keyboard.type('It is still in use');
  await on(phone, 'Drop the cache').getByRole('button', { name: 'Deny' }).click();
  await expect(page.getByRole('main').getByRole('article')).toHaveCount(0);
  const said = async () =>
    JSON.stringify(await world.call('log/read', { log: 's1/1', cursor: 0, wait: false }));
  await expect.poll(said).toMatch(/Did Deploy to staging.*Skipped Drop the cache/);
});

test('a double click or tap answers one gate, and the focus goes on to the next', async ({ world, page }) => {
  const title = `Run \`echo ${'x'.repeat(300)}`;
  world.agent([{ do: [{ ask: { title, then: [{ say: 'Done.' }], else: [{ say: 'Skipped.' }] } }] }]);
  for (const message of ['One', 'Two', 'Three', 'Four']) {
    await world.call('session/send', { folder: world.repo, message });
  }
  await world.open('/');
  const gates = page.getByRole('main').getByRole('article');
  const button = (name: string) => gates.first().getByRole('button', { name, exact: true });
  await expect(gates).toHaveCount(4);

  await button('Allow').click();
  await expect(gates).toHaveCount(3);
  await expect(gates.first()).toBeFocused();
  await button('Allow').hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(button('Allow')).toBeEnabled();
  expect(await world.call('gate/list')).toHaveLength(3);

  // Both taps are in one task, so that no delay can part them.
  await gates.getByRole('button', { name: 'Allow', exact: true }).evaluateAll((buttons) => {
    for (const button of buttons.slice(0, 2)) {
      button.dispatchEvent(new PointerEvent('pointerdown', { bubbles: true, pointerType: 'touch' }));
      button.dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 1 }));
    }
  });
  await expect(gates).toHaveCount(2);
  await button('Deny').press('Enter');
  await expect(gates).toHaveCount(1);
  await expect(gates).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/\/s\/s\d/);

  await page.setViewportSize(PHONE);
  await expect(gates.getByRole('heading')).not.toContainText('`');
  await expect(button('Allow')).toBeInViewport({ ratio: 1 });
  await look(page, 'permission-long-phone');
  await button('Allow').press('Enter');
  await expect(page.getByRole('textbox', { name: 'Message' })).toBeFocused();
});
