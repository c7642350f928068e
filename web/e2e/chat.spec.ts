// Chatting: the composer, what a transcript shows, the outbox, and the list of chats.

import type { Page } from '@playwright/test';
import { composer, conversation, ended, openInPlace, say, send } from './chatting';
import { accessible, expect, shoot, test } from './world';

const REPLY = `## Paging for \`/users\`

The list now takes a **cursor**, so a page costs the same at any depth. See [the guide](https://example.com/paging).

| Parameter | Default | Meaning |
|---|--:|---|
| \`limit\` | 50 | How many users a page has |
| \`after\` | | The last id of the page before |

- [x] Add the cursor
- [ ] Update the changelog

\`\`\`ts
export const page = (users: User[], after = 0) => users.filter(({ id }) => id > after).slice(0, 50);
\`\`\`

\`\`\`mermaid
flowchart LR
  Client -->|after=50| API --> Database[(Users)]
\`\`\`
`;

async function pick(page: Page, picker: string, choice: string | RegExp): Promise<void> {
  await page.getByRole('button', { name: `${picker}:` }).click();
  await page.getByRole('menuitemradio', { name: choice }).click();
}

async function look(page: Page, name: string): Promise<void> {
  await accessible(page);
  await shoot(page, name);
}

test.describe('with Claude Code', () => {
  test.use({ agents: ['claude'] });

  test('a chat shows tools, an edit, a permission and a rich reply, and changes agent', async ({
    page,
    world,
  }) => {
    await world.model.on('Add paging', [
      { think: 'The list is read whole. A cursor on the id is the cheapest way to page it.' },
      { say: 'I will look at the file first.' },
      { read: { path: `${world.repo}/a.txt` } },
      {
        write: {
          path: `${world.repo}/users.ts`,
          content: 'export const limit = 50;\nexport const after = 0;\n',
        },
      },
      { shell: { command: 'sh test.sh' } },
      { ask: { question: 'Shall the old offset stay?', options: ['Keep it', 'Remove it'] } },
      { say: REPLY },
    ]);
    await world.sh('printf "\\nsandbox: {ask: true}\\n" >> "$FLOWSMITH_HOME/config.yaml"');
    await world.open(`/w/${await openInPlace(world)}`);
    await expect(page.getByRole('heading', { name: 'What shall we do in api?' })).toBeVisible();
    await page.getByRole('button', { name: 'Agent:' }).click();
    await expect(page.getByRole('menuitem', { name: /^Not installed: Codex/ })).toBeDisabled();
    await look(page, 'chat-new');
    await page.getByRole('menuitemradio', { name: 'Claude Code' }).click();

    const picture = await page.screenshot({ clip: { x: 0, y: 0, width: 320, height: 240 } });
    await composer(page).evaluate(
      (box, bytes) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([new Uint8Array(bytes)], '草图 1.png', { type: 'image/png' }));
        box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
      },
      [...picture],
    );
    await composer(page).pressSequentially('Add paging, as in @a.t');
    await expect(page.getByRole('option').first()).toHaveText('a.txt');
    await look(page, 'chat-mention');
    await composer(page).press('Enter');
    await expect(page.getByRole('img', { name: '草图 1.png' })).toBeVisible();

    await page.reload();
    await expect(composer(page)).toHaveValue('Add paging, as in @a.txt ');
    await expect(page.getByRole('img', { name: '草图 1.png' })).toBeVisible();
    await expect(page.getByRole('button', { name: 'Agent: Claude Code' })).toBeVisible();
    await composer(page).press('Enter');
    await expect(page).toHaveURL(/\/s\/s1$/);
    await expect(composer(page)).toBeFocused();
    const [chat, gates] = [conversation(page), page.getByRole('region', { name: 'Waiting for you' })];
    await expect(gates).toContainText('sh test.sh');
    await look(page, 'chat-permission');
    await gates.getByRole('button', { name: 'Allow', exact: true }).click();
    await expect(gates).toContainText('Shall the old offset stay?');
    await expect(chat.getByRole('img', { name: '草图 1.png' })).toBeVisible();
    await chat.getByRole('button', { name: /users\.ts.*\+2/ }).click();
    await expect(chat).toContainText('+export const after = 0;');
    await chat.getByRole('button', { name: 'sh test.sh' }).click();
    await expect(chat.getByRole('group', { name: 'Output' })).toHaveText('1 test passed');
    await look(page, 'chat-tools');
    await chat.press('End');
    await gates.getByRole('button', { name: 'Keep it' }).click();

    await expect(chat.getByRole('cell', { name: 'How many users a page has' })).toBeVisible();
    await expect(chat.getByRole('checkbox').first()).toBeChecked();
    await expect(chat.getByRole('img', { name: 'Diagram' })).not.toHaveJSProperty('naturalWidth', 0);
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await chat.getByRole('button', { name: 'Copy the reply' }).click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(REPLY.trim());
    await expect(page.getByRole('meter', { name: 'Context' }).first()).toBeVisible();
    await look(page, 'chat-reply');

    await pick(page, 'Agent', /scripted/i);
    await pick(page, 'Tier', 'Full access');
    await say(page, 'Now the changelog');
    await expect(chat.getByText(/takes over/)).toBeVisible();
    await expect(chat.getByText('Unconfined')).toBeVisible();
    await expect(chat.getByText('Done.', { exact: true })).toBeVisible();
    await chat.getByRole('button', { name: 'Full prompt' }).last().click();
    await expect(chat.getByRole('group', { name: 'Full prompt' })).toContainText('Add paging');
    await look(page, 'chat-switched');

    await world.open('/s/s1?turn=1', { language: 'zh', theme: 'dark' });
    await expect(page.getByRole('img', { name: '图表' })).toBeVisible();
    await look(page, 'chat-dark-zh');
    await page.setViewportSize({ width: 390, height: 844 });
    await look(page, 'chat-phone');
  });

  test('a spent quota offers another agent, and a denial ends calmly', async ({ page, world }) => {
    await world.model.on('Spend', [{ fail: 'quota' }]);
    world.agent([
      { when: 'Clean up', do: [{ ask: { title: `rm ${'old/file '.repeat(60)}` } }] },
      { do: [{ context: { used: 84_000, size: 200_000 } }, { say: 'Taken over.' }] },
    ]);
    await world.open(`/w/${await openInPlace(world)}`);
    await pick(page, 'Agent', 'Claude Code');
    await say(page, 'Spend it all');
    const chat = conversation(page);
    await expect(chat.getByRole('alert')).toContainText('Wait for it to reset, or use another agent.');
    await expect(chat).not.toContainText('--failover');
    await world.open('/s/s1', { language: 'zh' });
    await expect(page.getByRole('alert')).toContainText('Claude Code 已达到用量上限');
    await expect(page.getByRole('button', { name: /^换用/ })).toHaveCount(1);
    await look(page, 'chat-quota-zh');
    await world.open('/s/s1', { language: 'en' });
    await chat.getByRole('button', { name: /^Go on with .*scripted/i }).click();
    await expect(chat).toContainText('Taken over.');
    expect(world.prompts().at(-1)?.prompt).toContain('Spend it all');

    await say(page, 'Clean up');
    await page.setViewportSize({ width: 390, height: 600 });
    await expect(page.getByRole('button', { name: 'Allow', exact: true })).toBeInViewport({ ratio: 1 });
    await look(page, 'chat-phone-permission');
    await page.getByRole('button', { name: 'Deny', exact: true }).click();
    await expect(chat).toContainText('The agent stopped when this was denied');
    await look(page, 'chat-denied');

    await world.open('/s/s99');
    await expect(page.getByText(/There is no .*s99/)).toBeVisible();
  });

  test('a delegate shows as a lane, with its log and a stop', async ({ page, world }) => {
    const tasks = [
      { task: 'Check the routes', agent: 'scripted' },
      { task: 'Check the docs', agent: 'scripted' },
    ];
    await world.model.on('Split', [
      { mcp: { tool: 'delegate', arguments: { tasks } } },
      { say: 'Both are in.' },
    ]);
    world.agent([
      {
        when: 'routes',
        do: [{ shell: "printf '\\033[32m3 routes\\033[0m'" }, { say: 'The routes page well.' }, 'hang'],
      },
      { do: [{ say: 'The docs are right.' }] },
    ]);
    await world.open(`/w/${await openInPlace(world)}`);
    await pick(page, 'Agent', 'Claude Code');
    await page.getByRole('switch', { name: 'Orchestrate' }).click();
    await say(page, 'Split the review');
    const lanes = page.getByRole('group', { name: 'Delegates' });
    await expect(lanes.getByRole('img', { name: 'Done' })).toBeVisible();
    await expect(conversation(page)).toContainText('Orchestrating');
    await look(page, 'chat-lanes');
    await lanes.getByRole('button', { name: 'Log' }).first().click();
    await expect(page.getByRole('dialog')).toContainText('The routes page well.');
    await look(page, 'chat-lane-log');
    await page.keyboard.press('Escape');
    await lanes.getByRole('button', { name: 'Stop this delegate' }).click();
    await expect(conversation(page)).toContainText('Both are in.');

    await world.open('/s/s2');
    await expect(page.getByText('This is a delegate.')).toBeVisible();
    await expect(composer(page)).toBeHidden();
  });
});

test('the composer minds an input method, queues, takes back, stops and retries', async ({ page, world }) => {
  world.write('.claude/commands/tidy.md', '---\ndescription: Tidy a file\n---\nTidy up $ARGUMENTS\n');
  world.agent([
    { when: 'Break', once: true, do: [{ exit: 3 }] },
    {
      when: '你好',
      do: [{ context: { used: 84_000, size: 200_000 } }, { say: 'Thinking it over.' }, 'hang'],
    },
    { do: [{ say: 'All good.' }] },
  ]);
  await world.open(`/w/${await openInPlace(world)}`);
  const [box, chat] = [composer(page), conversation(page)];
  await box.click();
  const input = await page.context().newCDPSession(page);
  await input.send('Input.imeSetComposition', { text: 'nihao', selectionStart: 5, selectionEnd: 5 });
  await box.dispatchEvent('keydown', { key: 'Enter', keyCode: 13, isComposing: true });
  await input.send('Input.insertText', { text: '你好' });
  await box.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  await box.press('Shift+Enter');
  await box.pressSequentially('*as typed*');
  await expect(box).toHaveValue('你好\n*as typed*');
  await box.press('Enter');
  await expect(page.getByRole('meter', { name: 'Context' })).toHaveAttribute('aria-valuenow', '42');
  await page.keyboard.press('Enter');
  await expect(chat).toContainText('Thinking it over.');
  await expect(chat).toContainText('*as typed*');
  expect(await world.call('session/list')).toMatchObject([
    { queued: 0, turn: { number: 1, message: '你好\n*as typed*' } },
  ]);

  const queue = page.getByRole('list', { name: 'Waiting messages' });
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.alloc(5 << 20, 'n') });
  await box.fill('Second');
  await page.getByRole('button', { name: 'Queue' }).click();
  await say(page, 'Third');
  await expect(queue.getByRole('button', { name: 'Take back to edit' })).toHaveCount(2);
  await look(page, 'chat-queue');
  await queue.getByRole('button', { name: 'Take back to edit' }).first().click();
  await expect(box).toHaveValue('Second');
  await expect(page.getByRole('list', { name: 'Attachments' })).toHaveText('notes.txt');
  await queue.getByRole('button', { name: 'Remove' }).click();
  await expect(queue).toBeHidden();
  await box.press('Enter');
  await say(page, 'Fourth');
  await box.fill('Unsent');
  await box.press('Escape');
  await expect(chat).toContainText('Interrupted');
  await expect(box).toHaveValue('Second\n\nFourth\n\nUnsent');
  await expect(page.getByRole('list', { name: 'Attachments' })).toHaveText('notes.txt');
  await expect(chat.getByText('Interrupted')).toHaveCount(1);

  await say(page, 'Break it');
  await expect(chat.getByRole('alert')).toContainText('The agent exited');
  await look(page, 'chat-fault');
  await chat.getByRole('button', { name: 'Try again' }).click();
  await expect(chat).toContainText('All good.');
  const { attachments } = (await world.call('session/watch', { session: 's1' })).turn;
  expect(await world.sh(`wc -c < "${attachments[0]?.replace(/["$`\\]/g, '\\$&') ?? ''}"`)).toBe(
    String(5 << 20),
  );

  await pick(page, 'Agent', /scripted/i);
  await box.fill('/');
  await expect(page.getByRole('option', { name: /\/default/ })).toBeVisible();
  await look(page, 'chat-slash');
  await box.fill('/ti');
  await page.getByRole('option', { name: /\/tidy/ }).click();
  await box.pressSequentially('a.txt\n');
  await expect.poll(() => world.prompts().at(-1)?.prompt).toContain('Tidy up a.txt');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'plan.txt', mimeType: 'text/plain', buffer: Buffer.from('Plan') });
  await expect(page.getByRole('button', { name: 'Send' })).toBeEnabled();
  await say(page, '/default Add paging');
  await expect(page.getByText('A run takes no attachments')).toBeVisible();
  await expect(page.getByRole('dialog').getByRole('textbox').first()).toHaveValue('Add paging');
  await page.keyboard.press('Escape');
  await expect(box).toHaveValue('/default Add paging');
  await say(page, '');
  await expect.poll(() => world.prompts().at(-1)?.prompt).toMatch(/See what I have attached.*plan\.txt/s);

  await page.setViewportSize({ width: 390, height: 844 });
  await expect(page.getByRole('button', { name: 'Toggle the inspector' })).toBeHidden();
  await say(page, 'On a phone');
  await expect(box).toHaveValue('On a phone\n');
  await expect(page.getByRole('meter', { name: 'Context' })).toBeInViewport({ ratio: 1 });
  await look(page, 'chat-phone-light');
  await page.getByRole('button', { name: 'Send' }).click();
  await expect(chat).toContainText('On a phone');
});

test('a message arrives exactly once, and a refused one returns to the draft', async ({ page, world }) => {
  world.agent([{ do: [{ say: 'Got it.' }] }]);
  await openInPlace(world);
  const session = await send(world, 'Hello');
  await ended(world, session);
  // While `loses` holds, the page's requests arrive and the daemon's words do not.
  let [loses, refuses] = [false, false];
  await page.routeWebSocket(/rpc/, (socket) => {
    if (refuses) return void socket.close();
    socket.connectToServer().onMessage((message) => loses || socket.send(message));
  });
  await world.open(`/s/${session}`);
  const chat = conversation(page);
  await expect(chat).toContainText('Got it.');
  const told = (word: string) => world.prompts().filter(({ prompt }) => prompt.endsWith(word)).length;

  loses = true;
  await say(page, 'Unanswered');
  await expect.poll(() => told('Unanswered')).toBe(1);
  await ended(world, session);
  refuses = true;
  await world.kill();
  await expect(page.getByText('The connection is lost')).toBeVisible();
  loses = false;
  await say(page, 'Offline');
  await expect(chat.getByText('Waiting for the connection')).toHaveCount(2);
  await look(page, 'chat-pending');
  await world.start();
  await page.reload();
  refuses = false;
  await expect(chat.getByText('Got it.')).toHaveCount(3);
  await ended(world, session);
  const turns = await world.call('session/turns', { session, limit: 10 });
  expect(turns.map((turn) => turn.message)).toEqual(['Hello', 'Unanswered', 'Offline']);
  expect([told('Unanswered'), told('Offline')]).toEqual([1, 1]);
  await expect(chat.getByText(/^(Unanswered|Offline)$/)).toHaveCount(2);

  await world.sh('mv api moved', { cwd: world.root });
  await say(page, 'Nowhere to go');
  await expect(page.getByText('Your message was not sent')).toBeVisible();
  await expect(composer(page)).toHaveValue('Nowhere to go');
});

test('a chat from before a second project says that it works in one', async ({ page, world }) => {
  world.agent([{ do: [{ say: 'Got it.' }] }]);
  const { id } = await world.call('workspace/create', { isolation: 'worktree', folders: [world.repo] });
  await world.open(`/w/${id}`);
  await expect.poll(async () => (await world.call('workspace/list'))[0]?.preparing).toBe(false);
  await say(page, 'Hello');
  await expect(conversation(page)).toContainText('Got it.');
  await ended(world, 's1');
  const line = page.getByText('This chat works only in api.');
  await expect(line).toBeHidden();
  const folder = await world.makeRepo('site', { 'README.md': 'Site' });
  await world.call('workspace/control', { workspace: id, action: { type: 'add-project', folder } });
  await expect(line).toBeVisible();
  await look(page, 'chat-one-project');
});

test('chats are found by their words, archived and restored', async ({ page, world }) => {
  const workspace = await openInPlace(world);
  await world.open('/chats');
  await expect(page.getByText('No chats yet')).toBeVisible();
  world.agent([{ do: [{ say: 'A line of the reply.\n\n'.repeat(30) }] }]);
  const session = await send(world, 'How should /users page?');
  for (const message of ['Use a cursor (游标) on the id', 'Now the changelog', 'And the docs']) {
    await send(world, message, session);
  }
  await ended(world, await send(world, 'Why is the build slow?'));
  await expect.poll(() => world.prompts().length).toBe(5);
  await ended(world, session);

  await page.reload();
  const chats = page.getByRole('list', { name: 'Chats' }).getByRole('listitem');
  await page.getByRole('button', { name: 'Archive Why is the build slow?' }).click();
  await expect(chats.filter({ hasText: 'Archived' })).toHaveCount(1);
  await look(page, 'chats');
  await page.getByRole('radio', { name: 'Archived' }).click();
  await page.getByRole('button', { name: 'Restore Why is the build slow?' }).click();
  await expect(page.getByText('Nothing matches')).toBeVisible();
  await page.getByRole('radio', { name: 'All' }).click();
  await page.getByRole('searchbox').fill('(游标 CURSOR');
  await expect(chats.locator('mark')).toHaveText(['cursor', '(游标']);
  await page.setViewportSize({ width: 390, height: 844 });
  await look(page, 'chats-phone');
  await page.setViewportSize({ width: 1440, height: 900 });
  await chats.getByRole('link').click();
  await expect(page).toHaveURL(/turn=2$/);
  await expect(conversation(page).getByText('Use a cursor')).toBeInViewport();
  await page.getByRole('button', { name: 'Jump to latest' }).click();
  await expect(conversation(page).getByRole('button', { name: 'Copy the reply' }).last()).toBeInViewport();

  await world.call('workspace/control', { workspace, action: { type: 'archive' } });
  await expect(page.getByText('This workspace is archived. Restore it to go on.')).toBeVisible();
  await expect(composer(page)).toBeHidden();
});
