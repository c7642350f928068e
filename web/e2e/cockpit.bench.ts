// Prints the cockpit's figures as rows of the benchmark table. docs/benchmarks.md has the method.

import { statSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { conversation, ended, openInPlace, send } from './chatting';
import { longestTaskOf, median, report } from './measuring';
import { expect, test, type World } from './world';

const LAST = 'This is the last item.';

/** Real turns, whose logs are then replaced by tool calls, reasoning and Markdown in equal parts. */
async function session(world: World, turns: number, items: number): Promise<string> {
  const item = (index: number) =>
    [
      {
        type: 'text',
        text: `Step ${index} changes **two** places in \`users.ts\`:\n\n- the query\n- its test\n`,
      },
      { type: 'reasoning', text: `Thought ${index}: the cursor must be stable.` },
      {
        type: 'tool',
        id: `call-${index}`,
        kind: 'shell',
        title: `npm test -- ${index}`,
        status: 'done',
        input: 'npm test',
        output: 'ok',
      },
    ][index % 3];
  let id: string | undefined;
  for (let turn = 1; turn <= turns; turn++) {
    await ended(world, (id = await send(world, `Message ${turn}`, id)));
    const all = Array.from({ length: items / turns }, (_, index) => item(index));
    if (turn === turns) all[all.length - 1] = { type: 'text', text: LAST };
    const log = `${world.home}/logs/${id}/${turn}.jsonl`;
    statSync(log);
    world.write(log, all.map((it) => `${JSON.stringify(it)}\n`).join(''));
  }
  return id!;
}

/** From the start of a page load to the first frame that has the last item. */
async function opening(page: Page, address: string): Promise<number> {
  await page.goto(address, { waitUntil: 'commit' });
  await page.waitForFunction(() => 'shownAt' in window);
  return page.evaluate<number>('shownAt');
}

test('a long session', async ({ page, world }) => {
  world.agent([{ do: [{ say: 'Done.' }] }]);
  await openInPlace(world);
  const ids = [
    await session(world, 1, 100),
    await session(world, 1, 100_000),
    await session(world, 1000, 100_000),
  ];
  await world.open();
  await page.addInitScript((last) => {
    const look = () => {
      const found = [...document.querySelectorAll('main p')].findLast((it) => it.textContent === last);
      if (
        found?.checkVisibility({ visibilityProperty: true }) &&
        found.getBoundingClientRect().top < innerHeight
      )
        Object.assign(window, { shownAt: performance.now() });
      else requestAnimationFrame(look);
    };
    look();
  }, LAST);
  const times: number[][] = ids.map(() => []);
  for (let round = 0; round < 13; round++) {
    for (const [index, id] of ids.entries()) times[index].push(await opening(page, `${world.url}/s/${id}`));
  }
  const [short, long, many] = times.map((all) => median(all.slice(2)));
  report('Opening a chat of 100,000 items in one turn', long, ['one of 100', short], 'ms');
  report('Opening a chat of 100,000 items in 1,000 turns', many, ['one of 100', short], 'ms');

  const most = [];
  for (const id of ids) {
    await opening(page, `${world.url}/s/${id}`);
    await conversation(page).hover();
    const counts = [];
    for (let step = 0; step < 150; step++) {
      await page.mouse.wheel(0, step < 10 ? -300 : -6000);
      counts.push(
        await page.evaluate(
          () =>
            new Promise<number>((resolve) =>
              requestAnimationFrame(() => resolve(document.querySelectorAll('*').length)),
            ),
        ),
      );
    }
    most.push(Math.max(...counts));
  }
  report(
    'The most elements while scrolling back in either',
    Math.max(most[1], most[2]),
    ['one of 100', most[0]],
    'elements',
  );
});

test('a long diff', async ({ page, world }) => {
  const code = (lines: number, word: string) =>
    Array.from(
      { length: lines },
      (_, at) => `export const item${at} = (a: number) => format(a * ${at}, '${word}'); // ${at}\n`,
    ).join('');
  const longestTask = async (name: string, files: number, lines: number) => {
    const all = (word: string) =>
      Array.from({ length: files }, (_, at) => [`src/part${at}.ts`, code(lines / files / 2, word + at)]);
    const repo = await world.makeRepo(name, Object.fromEntries(all('old')));
    for (const [path, text] of all('new')) world.write(`${repo}/${path}`, text);
    await world.open(
      `/w/${(await world.call('workspace/create', { isolation: 'none', folders: [repo] })).id}/changes`,
    );
    const diffs = page.getByRole('region', { name: 'Diffs' });
    await expect(diffs).toContainText('item1');

    const longest = await longestTaskOf(page, () =>
      diffs.evaluate(async (list) => {
        for (let frame = 0; list.scrollTop + list.clientHeight < list.scrollHeight - 2; frame++) {
          list.scrollTop += frame < 100 ? 120 : 2 * list.clientHeight;
          await new Promise((resolve) => requestAnimationFrame(resolve));
        }
      }),
    );
    await expect(diffs).toContainText(`item${lines / files / 2 - 1} `);
    return longest;
  };
  const baseline: [string, number] = ['a 200-line diff', await longestTask('small', 1, 200)];
  report(
    'The longest task, scrolling a 20,000-line diff of one file',
    await longestTask('one', 1, 20_000),
    baseline,
    'ms',
  );
  report(
    'The longest task, scrolling a 20,000-line diff of 200 files',
    await longestTask('many', 200, 20_000),
    baseline,
    'ms',
  );
});

test('the first load', async ({ browser, world }) => {
  const workspace = await openInPlace(world);
  await world.sh('flowsmith run "Mend it" || flowsmith chat Hello');
  const chat = (await world.call('session/search', { query: 'Hello', limit: 1 }))[0].chat.id;
  await world.sh('flowsmith run "Stage it" -w standard --stages develop --dirty omit', { exits: 3 });
  for (const [what, route] of [
    ['Home', '/'],
    ['a chat', `/s/${chat}`],
    ['a run', '/r/r1'],
    ['a staged run', '/r/r2'],
    ['changes', `/w/${workspace}/changes`],
  ]) {
    const page = await browser.newPage();
    const sizes: Promise<[number, number]>[] = [];
    page.on('response', (response) => {
      if (!response.url().endsWith('.js')) return;
      sizes.push(response.body().then((body) => [Number(response.headers()['content-length']), body.length]));
    });
    await world.open(route, undefined, page);
    await page.waitForTimeout(3000);
    const all = await Promise.all(sizes);
    const sum = (at: 0 | 1) => all.reduce((sum, size) => sum + size[at], 0) / 1000;
    report(`JavaScript sent for a first visit to ${what}`, sum(0), ['unpacked', sum(1)], 'kB');
    await page.close();
  }
});
