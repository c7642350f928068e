// Issues and epics on the launch card. `gh` is a stand-in that reads files, and the remote a bare repository.

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { look, PHONE } from './launching';
import { expect, test, type World } from './world';

const MARKUP = '<img src=x onerror=alert(1)>';
const ADDRESS = 'https://github.com/acme/api';
const PROGRAMS = {
  gh: `for path; do :; done
file="$(dirname "$0")/../github/\${path%%\\?*}.json"
case $file in *[0-9].json) [ -e "$file" ] || { printf 'HTTP/2.0 404\\n\\r\\n{"message":"Not Found"}'; exit 1; } ;; esac
printf 'HTTP/2.0 200\\n\\r\\n'; cat "$file" 2>/dev/null || echo []`,
  ssh: 'exec git upload-pack "$(dirname "$0")/../remote.git"',
};

async function publish(world: World): Promise<void> {
  for (const [name, script] of Object.entries(PROGRAMS)) {
    world.write(join(world.root, 'bin', name), `#!/bin/sh\n${script}\n`);
    chmodSync(join(world.root, 'bin', name), 0o755);
  }
  const serve = (path: string, answer: object) =>
    world.write(join(world.root, `github/repos/acme/api${path}.json`), JSON.stringify(answer));
  serve('', { default_branch: 'main', full_name: 'acme/api', html_url: ADDRESS });
  for (const [number, issue] of Object.entries({
    1: { title: 'Paging', body: '- [ ] #2\n- [ ] #3\n- [ ] #4\n- [ ] #5' },
    2: { title: 'Add a limit', state: 'closed' },
    3: { title: `Add a cursor ${MARKUP}` },
    4: { title: 'Document it' },
    5: { title: 'A proposal', pull_request: {}, html_url: `${ADDRESS}/pull/5` },
  })) {
    const html_url = `${ADDRESS}/issues/${number}`;
    serve(`/issues/${number}`, { number: Number(number), state: 'open', body: '', html_url, ...issue });
  }
  await world.sh(`git clone -q --bare . ../remote.git; git remote add origin git@github.com:acme/api.git
    git fetch -q origin; git branch -qu origin/main`);
}

test('an issue keeps to one run, and an epic shows its stories and is reset', async ({ world, page }) => {
  await publish(world);
  world.write('a.txt', 'uncommitted\n');
  world.agent([{ do: ['hang'] }]);
  // The first worktree is not made until the test says so.
  await world.sh(`git config filter.held.smudge 'until [ -e "$ROOT/go" ]; do sleep 0.1; done; cat'
    echo 'a.txt filter=held' > .git/info/attributes`);
  await world.open('/runs');
  const card = page.getByRole('dialog', { name: /^(New run|新建运行)$/ });
  const field = card.getByRole('textbox', { name: 'GitHub issue' });
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
  const fromMenu = async (name: string) => {
    await page
      .getByRole('main')
      .getByRole('button', { name: /^(More actions|更多操作)$/ })
      .click();
    await page.getByRole('menuitem', { name }).click();
  };
  const runs = async () =>
    (await world.call('run/list')).map((it) => `${it.id} ${it.workflow} ${it.task} ${it.work}`);

  await test.step('with no workspace, the card leads to one and then goes on', async () => {
    await button('New run').click();
    await button('Choose a repository').click();
    await page.getByRole('textbox', { name: 'Folder' }).fill(`${world.root}/`);
    await page.getByRole('checkbox', { name: 'Choose api' }).click();
    await button('Create').click();
    await expect(card.getByRole('alert')).toContainText('is being set up');
    await world.sh('touch "$ROOT/go"');
  });

  await test.step('what cannot start says why', async () => {
    await card.getByRole('textbox', { name: 'Task' }).fill('#9');
    await button('Use issue').click();
    for (const [typed, why] of [
      ['9', 'there is no issue #9'],
      ['2', 'It is closed'],
      ['#5', 'This is a pull request'],
      ['https://github.com/acme/web/issues/4', 'another repository'],
    ]) {
      await field.fill(typed);
      await expect(card.getByRole('alert')).toContainText(why);
      await expect(button('Start run')).toBeDisabled();
      await expect(card).not.toContainText('What will happen');
    }
  });

  await test.step('an issue starts, and is taken up again', async () => {
    await field.fill(`${ADDRESS}/issues/4 --rounds 1`);
    await expect(card).toContainText('#4 Document it');
    await expect(card).toContainText('sh test.sh');
    await look(page, 'issue');
    await field.press('Enter');
    await expect(page).toHaveURL(/r1$/);
    await expect.poll(() => world.prompts().length).toBe(1);
    await world.sh('flowsmith abort r1');
    await fromMenu('Take up #4 again…');
    await button('Go on with r1').click();
    await expect(page.getByText('Resumed r1')).toBeVisible();
    expect(await runs()).toEqual(['r1 issue #4 open']);
    await world.sh('flowsmith abort r1; flowsmith discard r1');
  });

  await test.step('an epic starts, shows how far it is, and is reset', async () => {
    await page.keyboard.press('Control+k');
    await page.keyboard.type('github');
    await page.keyboard.press('Enter');
    await field.fill('1');
    await button('Use epic').click();
    const stories = card.getByRole('list', { name: /Stories|故事/ }).getByRole('listitem');
    await expect(stories).toHaveText([/#2.*Closed/, `#3 Add a cursor ${MARKUP}To do`, /#4.*To do/]);
    await expect(card).toContainText('Left out: #5 is a pull request');
    await expect(card).toContainText('sh test.sh');
    await look(page, 'epic');
    await button('Start run').click();
    await expect(page).toHaveURL(/r2$/);

    await world.open('/r/r2', { language: 'zh', theme: 'dark' });
    await fromMenu('#1 的故事…');
    await expect(stories.nth(1)).toContainText('r3');
    await expect.poll(async () => (await world.call('run/get', { run: 'r3' })).worktrees.length).toBe(1);
    await page.setViewportSize(PHONE);
    await look(page, 'epic-phone');
    await button('重置…').click();
    await expect(page.getByRole('dialog', { name: '重置 #1？' })).toContainText(/停止 r2。\s*丢弃 r3/);
    await button('重置').click();
    await expect(stories.nth(1)).toContainText('待办');
    expect((await runs())[0]).toBe('r3 issue #3 of epic #1 discarded');
    expect((await world.call('run/get', { run: 'r2' })).status).toBe('aborted');
  });
});
