// The transcript under strain: floods, lost connections and hostile output.

import type { Page } from '@playwright/test';
import { composer, conversation, ended, openInPlace, say, send, until } from './chatting';
import type { Action } from './standIn';
import { accessible, expect, shoot, test } from './world';

/** Two items each, which cannot join into one. */
function steps(from: number, count: number): Action[] {
  return Array.from({ length: count }, (_, at) => [
    { think: `What does step ${from + at} need?` },
    { say: `Step ${from + at} is **done**, and its tests pass.` },
  ]).flat();
}

/** The numbers of the steps in view, each with its distance from the top. */
function inView(page: Page): Promise<[number, number][]> {
  return conversation(page).evaluate((region) => {
    const frame = region.getBoundingClientRect();
    return [...region.querySelectorAll('p')].flatMap((line): [number, number][] => {
      const [number, { top }] = [/^Step (\d+)/.exec(line.textContent)?.[1], line.getBoundingClientRect()];
      const isShown =
        number &&
        top >= frame.top &&
        top < frame.bottom &&
        line.checkVisibility({ visibilityProperty: true });
      return isShown ? [[Number(number), Math.round(top)]] : [];
    });
  });
}

test('100,000 events leave the page bounded and answering, and can be read back', async ({ page, world }) => {
  const quarters = [0, 1, 2, 3];
  world.agent([{ do: quarters.flatMap((at) => [until(`go${at}`), ...steps(at * 12_500, 12_500)]) }]);
  await world.open(`/w/${await openInPlace(world)}`);
  await say(page, 'Do every step');
  await expect(page).toHaveURL(/\/s\/s1$/);
  const [chat, browser] = [conversation(page), await page.context().newCDPSession(page)];
  const sizes: { heap: number; nodes: number }[] = [];
  for (const at of quarters) {
    world.write(`go${at}`, '');
    await expect.poll(async () => (await inView(page)).at(-1)?.[0]).toBeGreaterThanOrEqual(at * 12_500);
    await composer(page).pressSequentially(`typed ${at} `);
    await expect(chat.getByText(`Step ${at * 12_500 + 12_499} is`)).toBeInViewport({ timeout: 120_000 });
    await browser.send('HeapProfiler.collectGarbage');
    const [{ usedSize }, { nodes }] = [
      await browser.send('Runtime.getHeapUsage'),
      await browser.send('Memory.getDOMCounters'),
    ];
    sizes.push({ heap: usedSize, nodes });
  }
  await expect(composer(page)).toHaveValue('typed 0 typed 1 typed 2 typed 3 ');
  // Keeping each event would take some 5 MB and 100,000 nodes with every quarter.
  expect(Math.max(...sizes.map((it) => it.nodes))).toBeLessThan(4000);
  expect((sizes[3]?.heap ?? NaN) - (sizes[0]?.heap ?? NaN)).toBeLessThan(5e6);

  let received = 0;
  let held: (() => void)[] | null = null;
  await page.routeWebSocket(/rpc/, (socket) => {
    socket.connectToServer().onMessage((message) => {
      const isPage = message.includes('"items":');
      if (isPage) received += message.length;
      if (isPage && held) held.push(() => socket.send(message));
      else socket.send(message);
    });
  });
  await page.reload();
  await expect(chat.getByText('Step 49999 is')).toBeInViewport();
  expect(received).toBeLessThan(200_000);

  // Far enough up for the end to be dropped. Each page arrives above what is in view, which stays where it is.
  for (let climb = 0; climb < 13; climb++) {
    const waiting: (() => void)[] = (held = []);
    await chat.evaluate((region) => (region.scrollTop = 0));
    await expect.poll(async () => waiting.length && (await inView(page)).length).toBeGreaterThan(10);
    const [step = NaN, top = NaN] = (await inView(page))[0] ?? [];
    held = null;
    waiting.forEach((release) => release());
    await expect(chat.getByText(`Step ${step - 2} is`)).toBeVisible();
    expect(Math.abs((new Map(await inView(page)).get(step) ?? NaN) - top)).toBeLessThan(2);
    const numbers = (await inView(page)).map(([number]) => number);
    expect(numbers).toEqual(numbers.map((_, at) => (numbers[0] ?? 0) + at));
  }
  const [highest = NaN] = (await inView(page))[0] ?? [];
  expect(highest).toBeLessThan(40_000);
  // What was dropped is read again on the way down.
  const descend = async () => {
    await chat.evaluate((region) => (region.scrollTop = region.scrollHeight));
    return (await inView(page))[0]?.[0];
  };
  await expect.poll(descend, { intervals: [100] }).toBeGreaterThan(highest + 11_000);
  await chat.press('PageUp');
  await page.getByRole('button', { name: 'Jump to latest' }).click();
  await expect(chat.getByText('Step 49999 is')).toBeInViewport();
  await expect(page.getByRole('button', { name: 'Jump to latest' })).toBeHidden();
});

test('a connection that is cut again and again leaves no gap and no repeat', async ({ page, world }) => {
  const words = Array.from({ length: 10_000 }, (_, at) => `w${at}${at % 20 === 19 ? '\n\n' : ' '}`);
  const paced = words.flatMap((say, at): Action[] => (at % 20 ? [{ say }] : [{ pause: 10 }, { say }]));
  world.agent([{ do: [until('go'), ...paced] }]);
  // It loses a page of the log, and the socket with it, after a number of pages that a fixed seed picks.
  let [cuts, seed] = [0, 7];
  await page.routeWebSocket(/rpc/, (socket) => {
    const server = socket.connectToServer();
    let left = (seed = (seed * 48_271) % 2_147_483_647) % 4;
    server.onMessage((message) => {
      if (!/"w\d/.test(String(message)) || cuts === 10 || left-- > 0) return socket.send(message);
      cuts++;
      void Promise.all([socket.close(), server.close()]);
    });
  });
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await world.open(`/s/${await send(world, 'Count')}`);
  await expect(conversation(page)).toContainText('until');
  world.write('go', '');
  await conversation(page).getByRole('button', { name: 'Copy the reply' }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(words.join('').trim());
  expect(cuts).toBeGreaterThan(1);
});

test('hostile output runs nothing and loads nothing', async ({ page, world }) => {
  const remote = `${world.url}/leak`;
  const tag = `<img src=${remote} onerror=alert(1)><script>alert(2)</script>`;
  const name = '<img src=x onerror=alert(3)>.txt';
  const reply = [
    tag,
    `[one](javascript:alert(4)) [two](JaVaScRiPt:alert(5)) [three](data:text/html,x) [four](//example.com) [five](/settings) [safe](https://example.com/)`,
    `![remote](${remote}) ![inline](data:image/svg+xml,x) <a href="javascript:alert(6)">six</a> <style>*{display:none}</style>`,
    `\`\`\`mermaid\n%%{init: {"securityLevel": "loose", "themeCSS": "*{fill:url(${remote})}"}}%%\nflowchart LR\n  A["${tag}"] --> B@{ img: "${remote}" }\n  click A "javascript:alert(7)"\n  click B href "${remote}"\n\`\`\``,
    '```mermaid\nflowchart LR\n  A -->\n```',
    'The end.',
  ].join('\n\n');
  world.agent([
    {
      when: 'Huge',
      do: [
        { say: `${'- '.repeat(4000)} deep\n\n${'*a '.repeat(2500)}\n\n` },
        { flood: { bytes: 1e7, chunk: 1e7 } },
        { say: '\nSurvived.' },
      ],
    },
    {
      do: [
        { think: tag },
        { write: { path: name, text: tag } },
        {
          shell: `printf '\\033[31mred\\033[0m \\033]8;;javascript:alert(8)\\007link\\033]8;;\\007' # ${tag}`,
        },
        { say: reply },
      ],
    },
  ]);
  const happened: string[] = [];
  page.on('dialog', (dialog) => happened.push(dialog.message()));
  page.context().on('request', (request) => {
    const own = /^(data:|[^?]*\/(assets\/|icon\.svg|first-paint\.js|s\/s1))/;
    if (!own.test(request.url())) happened.push(request.url());
  });
  const session = await send(world, tag);
  await world.open(`/s/${session}`);
  const chat = conversation(page);
  await expect(chat.getByText('This diagram could not be drawn.')).toBeVisible();
  await chat.getByRole('img', { name: 'Diagram' }).click();
  await chat.getByRole('button', { name: /printf/ }).click();
  await expect(chat.getByRole('group', { name: 'Output' })).toHaveText('red link');
  await chat.getByRole('button', { name }).click();
  await chat.getByRole('button', { name: 'Reasoning' }).click();
  const links = await chat
    .locator('a')
    .evaluateAll((all) => all.map((it) => `${it.getAttribute('href')} ${it.getAttribute('rel')}`));
  expect(new Set(links.filter((it) => !it.startsWith(remote)))).toEqual(
    new Set(['https://example.com/ noopener noreferrer']),
  );
  await expect(chat.locator('script, style, iframe, object, img:not([alt=Diagram])')).toHaveCount(0);
  await accessible(page);
  await shoot(page, 'transcript-hostile');
  await composer(page).fill('@img');
  await expect(page.getByRole('option', { name })).toBeVisible();

  await say(page, 'Huge');
  await expect(chat.getByText('Survived.')).toBeInViewport({ timeout: 120_000 });
  await ended(world, session);
  expect((await chat.textContent())?.length).toBeLessThan(200_000);
  expect(happened).toEqual([]);
});

test("a command's long output opens at its end, in colour, and reads back to its start", async ({
  page,
  world,
}) => {
  world.write(
    'test.sh',
    `seq 30000 | sed 's/^/line /'; printf '10%%\\r100%%\\n\\033[32mall passed\\033[0m\\n'`,
  );
  await world.sh('git commit -qam loud; flowsmith check');
  await world.open('/r/r1');
  await page.getByRole('button', { name: 'Live log' }).click();
  const log = page.getByRole('region', { name: 'Log', exact: true }).last();
  await expect(log.locator('[data-fg=ansi-green]')).toBeInViewport();
  await expect(log).toContainText('line 30000 100% all passed');
  await shoot(page, 'transcript-output');
  const first = () => log.evaluate((region) => ((region.scrollTop = 0), region.textContent.slice(0, 20)));
  await expect.poll(first, { intervals: [200] }).toBe('$ sh test.sh\nline 1\n');
});
