// The shipped `standard` workflow over eight repositories, beside the same over one.

import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { longestTaskOf, median, report } from './measuring';
import type { Action } from './standIn';
import { expect, shoot, test, type World } from './world';

const [TYPING_MS, KEY_GAP_MS] = [25_000, 100];
/** A lane sends a word every 20 ms, for at least 30 s. */
const [ROUNDS, WORD_GAP_MS] = [34, 20];

/** A paragraph, a list and some code, word by word, and then a tool call. */
function round(number: number): Action[] {
  const text =
    `Round ${number} moves the **limit** into \`users.ts\`, so that the list and its test share one ` +
    'number and a later change cannot miss either of them.\n\n- the query takes a cursor\n' +
    '- the test asks for two pages\n\n```ts\nexport const limit = (size: number) => Math.min(size, 50);\n```\n\n';
  const words = text.split(/(?<= )/).flatMap((say) => [{ say }, { pause: WORD_GAP_MS }]);
  return [...words, { shell: `seq 40; echo ${number} >> a.txt` }];
}

/** Lets the run go past each gate until it is at `stage`, or has ended. */
async function driveTo(world: World, run: string, stage?: string): Promise<void> {
  const isThere = async () => {
    const view = await world.call('run/get', { run });
    expect(view.gates.filter(({ kind }) => kind !== 'stage' && kind !== 'approval')).toEqual([]);
    for (const { id } of view.gates) await world.sh(`flowsmith approve ${id}`);
    return view.status === 'done' || view.stages.some((it) => it.id === stage && it.status === 'running');
  };
  while (!(await isThere())) await new Promise((resolve) => setTimeout(resolve, 200));
}

async function measure(page: Page, world: World, lanes: number) {
  const names = Array.from({ length: lanes }, (_, at) => `part${at + 1}-of-${lanes}`);
  const repos = [];
  for (const name of names) repos.push(await world.makeRepo(name));
  const go = `go-${lanes}`;
  const stream = Array.from({ length: ROUNDS }, (_, at) => round(at + 1)).flat();
  world.agent([
    { when: 'stage "Design"', do: [{ say: names.map((it) => `## ${it}\n\nAdd a limit.\n`).join('\n') }] },
    {
      when: 'stage "Develop"',
      do: [{ say: 'Ready.' }, { shell: `until test -f "$ROOT/${go}"; do sleep 0.1; done` }, ...stream],
    },
    { when: 'Your lens is', do: [{ say: '```json\n{"summary":"Fine.","findings":[]}\n```' }] },
    { do: [{ say: 'Done.' }] },
  ]);
  // A daemon of its own, as the kernel keeps one peak for a process.
  await world.restart();
  const request = { folder: repos[0], repos, workflow: 'builtin:standard', task: 'Limit the lists' };
  const run = (await world.call('run/start', request)).id;
  await driveTo(world, run, 'develop');
  await world.open(`/r/${run}`);
  const main = page.getByRole('main');
  await expect(main.getByText('Ready.')).toHaveCount(lanes, { timeout: 120_000 });
  const box = page.getByRole('textbox', { name: 'Follow-up' });
  await box.focus();
  // A message that is posted from an animation frame arrives once that frame is painted.
  const delays = await box.evaluateHandle((box) => {
    const delays: number[] = [];
    box.addEventListener('keydown', ({ timeStamp }) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => delays.push(performance.now() - timeStamp);
      requestAnimationFrame(() => port2.postMessage(null));
    });
    return delays;
  });
  let typed = 0;
  const task = await longestTaskOf(page, async () => {
    world.write(`../${go}`, '');
    for (const end = Date.now() + TYPING_MS; Date.now() < end; typed++) {
      await page.keyboard.press('a', { delay: KEY_GAP_MS });
    }
    const { stages } = await world.call('run/get', { run });
    const working = stages.flatMap(({ workers }) => workers).filter(({ status }) => status === 'running');
    expect(working, 'the lanes that still stream').toHaveLength(lanes);
  });

  const shown = lanes > 1 ? names.map((name) => main.getByRole('group', { name, exact: true })) : [main];
  for (const lane of shown) await expect(lane).toContainText(/Round \d\d/);
  await expect(box).toHaveValue('a'.repeat(typed));
  await shoot(page, `lanes-${lanes}`);
  const keys = await delays.jsonValue();
  expect(keys).toHaveLength(typed);

  await driveTo(world, run);
  expect((await world.call('run/get', { run })).work).toBe('merged');
  const status = readFileSync(`/proc/${(await world.call('daemon/status')).pid}/status`, 'utf8');
  const memory = (Number(/^VmHWM:\s*(\d+)/m.exec(status)?.[1]) * 1024) / 1e6;
  return { memory, task, key: median(keys), slowestKey: Math.max(...keys) };
}

test('eight lanes', async ({ page, world }) => {
  const [one, eight] = [await measure(page, world, 1), await measure(page, world, 8)];
  for (const [what, figure, unit] of [
    ["The daemon's peak memory in a run of eight lanes", 'memory', 'MB'],
    ['The longest task while eight lanes stream', 'task', 'ms'],
    ['From a key to its paint while eight lanes stream, median', 'key', 'ms'],
    ['The same, slowest', 'slowestKey', 'ms'],
  ] as const) {
    report(what, eight[figure], ['one lane', one[figure]], unit);
  }
});
