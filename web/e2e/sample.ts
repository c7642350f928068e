// A day's work in a world, for looking at: two projects, chats, and runs that are merged, waiting and at work.

import { ended } from './chatting';
import { asks, happen, prompt, used, waits } from './outside';
import type { World } from './world';

const USERS = `import { db } from './db.js';

export function listUsers() {
  return db.users.toSorted((a, b) => a.id - b.id);
}

export function findUser(id) {
  return db.users.find((user) => user.id === id);
}
`;
const PAGED = USERS.replace(
  /export function listUsers[^}]*}/,
  `const MAX_LIMIT = 100;

/** One page of users after the cursor, oldest first. */
export function listUsers({ after = 0, limit = 20 } = {}) {
  const size = Math.min(limit, MAX_LIMIT);
  const rest = db.users.filter((user) => user.id > after);
  const items = rest.toSorted((a, b) => a.id - b.id).slice(0, size);
  return { items, next: rest.length > size ? items.at(-1).id : null };
}`,
);
const TEST = `import assert from 'node:assert/strict';
import test from 'node:test';
import { listUsers } from '../src/users.js';

test('the last page has no cursor', () => {
  assert.equal(listUsers({ limit: 2 }).next, 2);
  assert.equal(listUsers({ after: 2 }).next, null);
});
`;
const PLAN = `\`listUsers\` returns every row, so \`/users\` slows down as the table grows. I would page by **cursor**:

| | Offset | Cursor |
|---|---|---|
| Stable while users are added | No | Yes |
| Cost of a late page | Grows | Constant |

\`\`\`js
const { items, next } = listUsers({ after: 40, limit: 20 });
\`\`\`

\`\`\`mermaid
flowchart LR
  Client -->|after=40| API --> DB[(users)]
\`\`\`

I have noted this in \`docs/paging.md\`. Shall I start a run for it?`;

/** Gives the ids of what it made. The real Claude Code does the work, against the scripted model. */
export async function fillWithWork(world: World) {
  const project = (name: string, files: Record<string, string>) =>
    world.makeRepo(name, {
      'README.md': `# ${name}\n`,
      'package.json': '{ "type": "module" }\n',
      '.flowsmith/config.yaml': 'checks: [node --test]\nsetup: ""\n',
      ...files,
    });
  const shop = await project('shop-api', {
    'src/users.js': USERS,
    'src/db.js': 'export const db = { users: [{ id: 1 }, { id: 2 }, { id: 3 }] };\n',
  });
  const site = await project('storefront', { 'src/cart.js': 'export const total = 0;\n' });
  const write = (path: string, content: string) => ({ write: { path, content } });
  const read = (path: string) => ({ read: { path } });
  const { model } = world;
  world.write(`${world.home}/config.yaml`, 'agent: claude\nsandbox: { ask: true }\n');
  await model.on('page /users', [
    { tokens: 41_000 },
    { think: 'The handler reads the whole table.' },
    read('src/users.js'),
    write('docs/paging.md', '# Paging\n\nPage by cursor, 20 to a page.\n'),
    { tokens: 48_000 },
    { say: PLAN },
  ]);
  await model.on('Add paging', [
    read('src/users.js'),
    write('src/users.js', PAGED),
    write('test/users.test.js', TEST),
    { tokens: 52_000 },
    {
      say: '`listUsers` now takes `after` and `limit`, and returns the next cursor. I added a test for the last page.',
    },
  ]);
  await model.on('Document the', [
    write('docs/cart.md', '# The cart\n\nTotals are in cents.\n'),
    { say: 'Documented.' },
  ]);
  await model.on('Round prices', [{ say: 'I will start with the cart.' }, 'hang']);
  await model.on('Publish', [{ shell: { command: 'npm publish --dry-run' } }]);

  const front = await world.call('workspace/create', { isolation: 'none', folders: [site] });
  const back = await world.call('workspace/create', { isolation: 'worktree', folders: [shop] });
  const chat = async (folder: string, message: string) =>
    (await world.call('session/send', { folder, message, agent: 'claude' })).id;
  const run = async (workspace: string, task: string) =>
    (await world.call('run/start', { workspace, task, agent: 'claude', dirty: 'omit' })).id;

  const merged = await run(front.id, 'Document the cart');
  await world.sh(`flowsmith wait ${merged} || flowsmith approve g1; flowsmith wait ${merged}`);
  const talk = await chat(back.folder, 'How should we page /users?');
  await ended(world, talk);
  const waiting = await run(back.id, 'Add paging to /users');
  await world.sh(`flowsmith wait ${waiting}`, { exits: 3 });
  const asking = await chat(front.folder, 'Publish the cart widget');
  const working = await run(front.id, 'Round prices to whole cents');
  const own = [
    prompt('Explain the cart'),
    used('Read', `${site}/src/cart.js`),
    asks('git push -f origin main'),
  ];
  await happen(world, 'own', [...own, waits('Claude needs your permission to use Bash')], site);
  return { workspace: back.id, inPlace: front.id, talk, asking, merged, waiting, working };
}

/** After `fillWithWork`: a schedule that has run, one that has failed, a disabled one and one that is held. */
export async function fillWithSchedules(world: World): Promise<void> {
  const cwd = `${world.root}/storefront`;
  const spell = (name: string, head: string, steps: Record<string, string>, more = '') =>
    `name: ${name}\n${head}\nsteps:\n${Object.entries(steps)
      .map(([id, command]) => `  - { id: ${id}, type: bash, config: { command: "${command}" }${more} }\n`)
      .join('')}`;
  const days = 'arguments: { days: { type: number, default: 7 } }';
  world.write(`${world.root}/digest.yaml`, spell('weekly-digest', days, { log: 'git log --oneline' }));
  world.write(
    `${world.root}/backup.yaml`,
    spell('backup', '', { list: 'ls src', mirror: 'echo The disk is full >&2; exit 1', prune: 'true' }),
  );
  world.write(
    `${cwd}/.claude/spells/audit.yaml`,
    spell(
      'audit-licences',
      'description: Reports packages whose licence has changed.\nschedule: { cron: "30 2 * * 1-5" }',
      { report: 'true' },
      ', capabilities: { net: [hooks.example.com] }',
    ),
  );
  await world.sh(
    `flowsmith schedule create -f ../digest.yaml --cron '0 9 29 2 *' --time-zone Asia/Shanghai --arg days=14
     flowsmith schedule create -f ../backup.yaml --cron '0 3 1 1 *'
     flowsmith schedule create -f ../backup.yaml --at 2099-03-01T09:00
     flowsmith schedule disable a3`,
    { cwd },
  );
  for (const schedule of ['a1', 'a2']) {
    const { last } = await world.call('schedule/control', { schedule, action: 'run' });
    await world.sh(`flowsmith wait ${last?.run ?? ''}`, { exits: schedule === 'a1' ? 0 : 1 });
  }
}
