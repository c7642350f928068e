// The main job from first visit to merge, by hand in the browser, with the real Claude Code and Codex.

import { composer, conversation, say } from './chatting';
import { expect, test } from './world';

test.use({ agents: ['claude', 'codex'] });

test('a person makes a workspace, chats, switches agent, reviews a run and merges it', async ({
  page,
  world,
}) => {
  const { model } = world;
  await world.sh('echo "sandbox: { ask: true }" >> "$FLOWSMITH_HOME/config.yaml"');
  await model.on('Leave a note', [
    { shell: { command: 'node --print 6*7 > note.txt' } },
    { say: 'The note is **there**.' },
  ]);
  await model.on('second opinion', [{ say: 'I agree with the note.' }]);
  await model.on('Set the limit', [
    { write: { path: 'limit.txt', content: 'name = users\nlimit = 5\n' } },
    { say: 'Set.' },
  ]);
  await model.on('Five is too few', [
    { read: { path: 'limit.txt' } },
    { write: { path: 'limit.txt', content: 'name = users\nlimit = 50\n' } },
    { say: 'Raised.' },
  ]);
  const pick = async (within: ReturnType<typeof page.getByRole>, agent: string) => {
    await within.getByRole('button', { name: 'Agent:' }).click();
    await page.getByRole('menuitemradio', { name: agent }).click();
  };
  const main = page.getByRole('main');

  await test.step('create a workspace', async () => {
    await world.open();
    await expect(page.getByRole('region', { name: 'Agents on this machine' })).toContainText('Claude Code');
    await page.getByRole('button', { name: 'Choose a repository' }).click();
    await page.getByRole('textbox', { name: 'Folder' }).fill(`${world.root}/`);
    await page.getByRole('checkbox', { name: 'Choose api' }).click();
    await page.getByRole('button', { name: 'Create' }).click();
    await expect(composer(page)).toBeVisible();
  });

  await test.step('chat, and answer a permission', async () => {
    await pick(main, 'Claude Code');
    await say(page, 'Leave a note');
    await page.getByRole('button', { name: 'Allow', exact: true }).click();
    await expect(conversation(page).locator('strong', { hasText: 'there' })).toBeVisible();
    await expect(page.getByRole('region', { name: 'Changes' })).toContainText('note.txt');
  });

  await test.step('switch agent', async () => {
    await pick(main, 'Codex');
    await say(page, 'Give a second opinion');
    await expect(conversation(page)).toContainText('I agree with the note.');
    const last = (await model.requests()).at(-1);
    expect(last?.agent).toBe('codex');
    expect(last?.prompt).toContain('The note is **there**.');
  });

  await test.step('these conversations are not offered for import', async () => {
    expect(
      await world.sh('find "$HOME/.claude/projects" "$HOME/.codex/sessions" -name "*.jsonl" | wc -l'),
    ).toBe('2');
    expect(await world.call('import/list', { folder: world.repo, all: true, limit: 9 })).toEqual([]);
  });

  await test.step('type in the terminal', async () => {
    await page.getByRole('button', { name: 'Terminal', exact: true }).click();
    await expect(page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused();
    await page.keyboard.type('echo "$(cat note.txt) on $(git branch --show-current)"\n');
    await expect(page.locator('.xterm-rows')).toContainText('42 on flowsmith/w1');
    await page.keyboard.press('Control+Backquote');
  });

  await test.step('start a run', async () => {
    await main.getByRole('button', { name: 'New run' }).click();
    const dialog = page.getByRole('dialog', { name: 'New run' });
    await dialog.getByRole('textbox', { name: 'Task' }).fill('Set the limit');
    await pick(dialog, 'Claude Code');
    await dialog.getByRole('radio', { name: 'Leave them out' }).click();
    await dialog.getByRole('button', { name: 'Start run' }).click();
    await expect(page.getByRole('button', { name: 'Approve and merge' })).toBeVisible();
  });

  await test.step('comment on a line, and send it back', async () => {
    await main.getByRole('link', { name: /^Changes/ }).click();
    await page.getByRole('button', { name: 'Comment on added line 2' }).click();
    await page.getByRole('textbox', { name: 'Comment' }).fill('Five is too few.');
    await page.getByRole('button', { name: 'Add comment' }).click();
    await page.getByRole('button', { name: /^Send back/ }).click();
    await page.getByRole('textbox', { name: 'What should change?' }).press('Control+Enter');
    await expect(page.getByRole('region', { name: 'Diffs' })).toContainText('limit = 50');
    const told = (await model.requests()).at(-1);
    expect(told?.agent).toBe('claude');
    expect(told?.prompt).toMatch(/limit\.txt[^]*limit = 5\n[^]*Five is too few\./);
  });

  await test.step('approve, and see the merge', async () => {
    await page.getByRole('button', { name: 'Approve and merge' }).click();
    await expect(main.getByText('Merged', { exact: true }).first()).toBeVisible();
    await main.getByRole('link', { name: 'Steps' }).click();
    await expect(main).toContainText(`Merged into main as ${await world.sh('git rev-parse --short=7 main')}`);
    expect(await world.sh('cat limit.txt; git status --short; ls note.txt 2>/dev/null || true')).toBe(
      'name = users\nlimit = 50',
    );
  });
});
