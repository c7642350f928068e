// Sessions that the person began in their own terminal.

import { join } from 'node:path';
import { conversation } from './chatting';
import { PHONE } from './launching';
import { asks, happen, prompt, transcriptOf, used, waits } from './outside';
import { expect, shoot, test } from './world';

const ID = '5f0c2f0e-7d0b-4c3e-9a51-0d6d3c1b7a11';
const MARKUP = '<img src=x onerror=alert(1)>';
const TASK = `Mend the deploy ${MARKUP}`;

test('a session shows on Home and on its page as it goes, and goes on here', async ({ world, page }) => {
  await world.open('/outside');
  await expect(page.getByText('No session from your terminal yet')).toBeVisible();
  await shoot(page, 'outside-empty');
  await page.getByRole('button', { name: 'Set up a project' }).click();
  await expect(page).toHaveURL(/\/project$/);

  const folder = await world.makeRepo(`<b>shop ${MARKUP}`);
  const file = join(folder, `${MARKUP}\u202Etxt.js`);
  const usage = { input_tokens: 2000, cache_read_input_tokens: 278_000 };
  const said = (type: string, message: object) =>
    JSON.stringify({
      type,
      sessionId: ID,
      cwd: folder,
      timestamp: '2026-01-01T00:00:00Z',
      message: { role: type, ...message },
    });
  world.write(
    transcriptOf(world, ID),
    `${said('user', { content: TASK })}\n${said('assistant', { content: [{ type: 'text', text: 'The VPN was down.' }], usage })}\n`,
  );
  world.write(file, 'new\n');
  await world.call('memory/store', { folder, key: 'vpn', value: 'Deploys to staging need the VPN' });
  await happen(
    world,
    ID,
    [
      ['SessionStart', { model: 'claude-sonnet-4-5' }],
      prompt(TASK),
      prompt('Why do deploys to staging fail?'),
      used('Read', file),
      used('Read', file),
      used('Write', file),
      used('Read', join(folder, 'src/结算/cart.ts')),
      ['PostToolUseFailure', { tool_name: 'Bash', tool_input: { command: 'make' }, error: 'no rule' }],
      asks(`git push --force origin main # ${MARKUP}`),
      waits(`Claude needs your permission ${MARKUP}`),
    ],
    folder,
  );
  await happen(world, 'later', [prompt('Rename the cart'), ['SessionEnd']]);

  // Their folders are projects, though no workspace has them.
  await expect(page.getByRole('button', { name: /^Project: (api|<b>shop)/ })).toBeVisible();
  await page.keyboard.type('gh');
  const rows = page.getByRole('region', { name: 'Terminal sessions' }).locator('[data-stop]');
  // The one that waits is first, though it is the older.
  await expect(rows).toContainText([
    `${TASK}<b>shop ${MARKUP} · Claude needs your permission ${MARKUP}`,
    'Rename the cart',
  ]);
  await expect(rows).toContainText(['Waiting for you', 'Ended']);
  await shoot(page, 'outside-home');
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');

  const fact = (name: string) => page.locator(`dt:text-is("${name}") + dd`);
  const cells = (table: string) => page.getByRole('group', { name: table }).locator('tbody :is(th, td)');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(TASK);
  await expect(fact('Folder')).toHaveText(folder);
  await expect(fact('Model')).toHaveText('claude-sonnet-4-5');
  await expect(fact('Context')).toContainText('Depleted280K of');
  await expect(fact('Learnings recalled')).toHaveText('1');
  await expect(cells('Tools')).toHaveText(['Read', '3', '0', 'Bash', '1', '1', 'Write', '1', '0']);
  await expect(cells('Files')).toHaveText([
    `${MARKUP}‹U+202E›txt.js`,
    '2',
    '1',
    'cart.tssrc/结算/',
    '1',
    '0',
  ]);
  await expect(page.getByRole('group', { name: 'Command guard' })).toContainText(
    `--force origin main # ${MARKUP}`,
  );
  await expect(page.getByRole('main').locator('img, b')).toHaveCount(0);
  await shoot(page, 'outside-session');

  await page.getByRole('button', { name: 'Continue here' }).click();
  await expect(page.getByRole('dialog')).toContainText('still open in its terminal');
  await page.keyboard.press('Escape');
  await happen(world, ID, [['Stop']], folder);
  await expect(fact('Checks')).toContainText(/^Stale .* Run flowsmith check in that folder\.$/);
  await expect(page.getByRole('group', { name: 'Checks before stopping' })).toContainText('was sent back');
  await shoot(page, 'outside-session-stale');
  await world.sh('flowsmith check', { cwd: folder });
  await happen(world, ID, [['Stop'], ['SessionEnd']], folder);
  await expect(fact('Status')).toContainText('Ended');
  await expect(fact('Checks')).toContainText('Verified');
  await page.setViewportSize(PHONE);
  await shoot(page, 'outside-session-phone');
  await page.getByRole('button', { name: 'Continue here' }).click();
  await expect(conversation(page)).toContainText('The VPN was down.');
});
