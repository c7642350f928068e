// A race, from its entrants on the card to the winner's merge.

import { composer, ended, openInPlace, send, until } from './chatting';
import { addAgent, look, PHONE } from './launching';
import { expect, test } from './world';

test('entrants are picked, ranked and compared, and only the winner lands', async ({ world, page }) => {
  const writes = (text: string) => [{ write: { path: 'a.txt', text } }, { say: 'Written.' }];
  world.agent([
    { when: 'Hello', once: true, do: [{ say: 'Hi.' }] },
    { do: [{ cost: 0.12 }, ...writes('short\n')] },
  ]);
  addAgent(world, 'wordy', [
    { do: [until('"$ROOT/go"'), { cost: 0.4 }, ...writes('long\nand\nthorough\n')] },
  ]);
  addAgent(world, 'sloppy', [{ do: writes('BROKEN\n') }]);
  await openInPlace(world);
  const chat = await send(world, 'Hello');
  await ended(world, chat);
  await world.open(`/s/${chat}`);
  await composer(page).fill('/race');
  await page.getByRole('option', { name: /^\/race/ }).click();
  const card = page.getByRole('dialog');
  const choose = (name: string) => page.getByRole('menuitemradio', { name }).click();
  await card.getByRole('textbox', { name: 'Task' }).fill('Rewrite a.txt');
  await card.getByRole('button', { name: 'Add an entrant' }).click();
  await card.getByRole('button', { name: 'Add an entrant' }).click();
  await card.getByRole('button', { name: 'Remove entrant 4' }).click();
  for (const [at, agent] of ['sloppy', 'wordy', 'scripted'].entries()) {
    await card.getByRole('listitem').nth(at).getByRole('button', { name: 'Agent:' }).click();
    await choose(agent);
  }
  await look(page, 'race-launch');
  await card.getByRole('button', { name: 'Start run' }).click();
  await page
    .getByRole('main')
    .getByRole('link', { name: /Rewrite a\.txt/ })
    .first()
    .click();

  const field = page.getByRole('region', { name: 'Entrants' });
  const entrant = (name: string) => field.getByRole('listitem', { name });
  await expect(field).toContainText('2 of 3 have finished', { timeout: 30_000 });
  await expect(entrant('wordy').getByRole('img', { name: 'Running' })).toBeVisible();
  await expect(entrant('scripted')).toContainText('1 file +1−1');
  await look(page, 'race-running');
  world.write(`${world.root}/go`, '');
  await expect(field.getByRole('listitem')).toHaveText([
    /^1scripted.*Verified.*1 file \+1−1.*\$0\.12/,
    /^2wordy.*Verified.*\+3−1.*\$0\.40/,
    /^3sloppy.*Failed/i,
  ]);
  const diff = (name: string) => page.getByRole('group', { name: `The diff of ${name}` });
  await expect(diff('scripted')).toContainText('short');
  await expect(diff('wordy')).toContainText('thorough');
  await look(page, 'race');
  await page.getByRole('button', { name: 'On the left:' }).click();
  await choose('sloppy');
  await expect(diff('sloppy')).toContainText('BROKEN');
  await page.getByRole('button', { name: 'Log of wordy' }).click();
  await expect(card).toContainText('Written.');

  await page.setViewportSize(PHONE);
  await world.open('/r/r1', { language: 'zh', theme: 'dark' });
  await expect(page.getByRole('group', { name: 'scripted 的改动' })).toContainText('short');
  await look(page, 'race-phone');
  await page.setViewportSize({ width: 1440, height: 900 });
  await world.open('/r/r1', {});

  await page.getByRole('button', { name: 'Pick sloppy' }).click();
  await expect(diff('sloppy')).toContainText('BROKEN');
  await page.getByRole('button', { name: 'Pick another' }).click();
  await page.getByRole('button', { name: 'Pick wordy' }).click();
  await expect(entrant('wordy')).toContainText('Winner');
  const approve = page.getByRole('button', { name: 'Approve and merge' });
  await expect(approve).toBeVisible();
  await expect(page.getByRole('article').getByRole('group', { name: /^api@/ })).toHaveText([/^api@wordy/]);
  await look(page, 'race-won');
  await page.getByRole('link', { name: /^Changes/ }).click();
  await expect(page.getByRole('treeitem').first()).toContainText('api@wordy');
  await expect(page.getByText('Does not land')).toHaveCount(2);
  await approve.click();
  await expect.poll(() => world.sh('git show main:a.txt')).toBe('long\nand\nthorough');
});

test("a race of one's own starts from a chat with no workspace, and can end with no winner", async ({
  world,
  page,
}) => {
  const shipped = { kind: 'workflow', source: 'built-in', name: 'race' } as const;
  const { text } = await world.call('library/read', shipped);
  const own = text.replace('name: race', 'name: duel').replace('race: agents', 'race: rivals');
  world.write(`${world.home}/workflows/duel.yaml`, own.replace('  agents:', '  rivals:'));
  await world.call('workspace/create', { isolation: 'none', folders: [await world.makeRepo('other')] });
  world.agent([
    { when: 'Hello', once: true, do: [{ say: 'Hi.' }] },
    { do: [{ write: { path: 'a.txt', text: 'new\n' } }] },
  ]);
  const chat = await send(world, 'Hello');
  await ended(world, chat);
  await world.open(`/s/${chat}`);
  await composer(page).fill('/duel');
  await page.getByRole('option', { name: /^\/duel/ }).click();
  const card = page.getByRole('dialog');
  await card.getByRole('textbox', { name: 'Task' }).fill('Rewrite a.txt');
  await expect(card.getByRole('region', { name: 'Entrants' }).getByRole('listitem')).toHaveCount(2);
  await card.getByRole('button', { name: 'Start run' }).click();
  await page
    .getByRole('main')
    .getByRole('link', { name: /Rewrite a\.txt/ })
    .first()
    .click();
  await page.getByRole('button', { name: 'Pick none' }).click();
  await card.getByRole('button', { name: 'Pick none' }).click();
  await expect(page.getByRole('main')).toContainText('The run was stopped');
  expect(await world.call('run/list')).toMatchObject([{ chat, status: 'aborted' }]);
  const { projects } = await world.call('run/get', { run: 'r1' });
  expect(projects.map(({ repo }) => repo)).toEqual([world.repo, world.repo]);
});
