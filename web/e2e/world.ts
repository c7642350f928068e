// Gives each test a `world`: a home, a daemon, a scripted model and a repository of its own. A test fails on an
// uncaught error or a CSP violation in any of its pages.
//
// The default agent is the stand-in, `scripted`. `test.use({ agents: ['claude', 'codex'] })` adds real CLIs.

import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { test as base, expect, type Page } from '@playwright/test';
import type { DaemonView, Methods } from '../src/protocol/generated';
import { accessible, shoot } from './looks';
import { Model } from './model';
import { request } from './rpc';
import type { Prompt, Turn } from './standIn';

export { accessible, expect, shoot };

export interface Preferences {
  language?: 'en' | 'zh';
  theme?: 'light' | 'dark' | 'system';
}

/** What `cargo xtask e2e-world` prints. */
interface Place {
  root: string;
  home: string;
  env: Record<string, string>;
  model: string;
}

const FILES = {
  'README.md': '# api\n',
  'a.txt': 'old\n',
  'test.sh': 'if grep BROKEN a.txt; then exit 1; fi\necho "1 test passed"\n',
  '.flowsmith/config.yaml': 'checks: [sh test.sh]\n',
};

export class World {
  /** `$ROOT`. It holds all else, and its path has a space, a quote and Chinese. */
  readonly root: string;
  /** `$FLOWSMITH_HOME`. */
  readonly home: string;
  /** `api`, on `main`. Its `a.txt` holds "old", and its check passes unless that file holds "BROKEN". */
  readonly repo: string;
  /** What the daemon and `sh` run in. Restart the daemon after a change. */
  readonly env: Record<string, string>;
  readonly model: Model;
  readonly accessible = accessible;
  readonly shoot = shoot;
  url = '';
  readonly #page: Page;

  constructor(place: Place, page: Page) {
    this.root = place.root;
    this.home = place.home;
    this.repo = join(place.root, 'api');
    this.env = place.env;
    this.model = new Model(place.model);
    this.#page = page;
  }

  /** Loads a route, and returns once the page has swapped a code for a token and used it. */
  async open(route = '/', preferences?: Preferences, page = this.#page): Promise<Page> {
    // A page of our origin that is not the app, so that the next step is always a full load.
    await page.goto(`${this.url}/assets/`);
    if (preferences) {
      const stored = JSON.stringify({
        state: { language: 'en', theme: 'light', ...preferences },
        version: 1,
      });
      await page.evaluate((stored) => {
        localStorage.setItem('flowsmith.preferences', stored);
      }, stored);
    }
    const { hash } = new URL(await this.call('browser/invite'));
    const welcomed = new Promise<void>((resolve, reject) => {
      page.once('pageerror', reject);
      page.on('websocket', (socket) => {
        socket.on('framereceived', ({ payload }) => {
          if (payload.includes('"role":"person"')) resolve();
        });
      });
    });
    await Promise.all([page.goto(this.url + route + hash), welcomed]);
    return page;
  }

  /** As the owner. `command` is filled in, and what may be null can be left out. */
  async call<M extends keyof Methods>(
    method: M,
    params: Partial<Methods[M]['params']> = {},
  ): Promise<Methods[M]['result']> {
    const token = readFileSync(join(this.home, 'owner.token'), 'utf8');
    return (await request(this.url, token, method, {
      command: randomUUID(),
      ...params,
    })) as Methods[M]['result'];
  }

  /** The output of a script that stops at its first failure, and must end with `exits`. */
  async sh(script: string, { cwd = this.repo, exits = 0 } = {}): Promise<string> {
    const running = promisify(execFile)('/bin/sh', ['-ec', script], {
      cwd,
      env: this.env,
      maxBuffer: 1 << 28,
    });
    running.child.stdin?.end();
    const { stdout, stderr } = await running.catch((error: unknown) => error as Awaited<typeof running>);
    expect(running.child.exitCode, `$ ${script}\n${stderr}${stdout}`).toBe(exits);
    return stdout.trimEnd();
  }

  /** `path` is absolute, or relative to the repository. */
  write(path: string, content: string | Uint8Array): void {
    const file = resolve(this.repo, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }

  /** A repository beside `repo`, with `files` committed on `main`. */
  async makeRepo(name: string, files: Record<string, string | Uint8Array> = FILES): Promise<string> {
    const cwd = join(this.root, name);
    mkdirSync(cwd, { recursive: true });
    for (const [path, content] of Object.entries(files)) this.write(join(cwd, path), content);
    await this.sh('git init -q -b main; git add -A; git commit -q --allow-empty -m first', { cwd });
    return cwd;
  }

  /** Scripts the stand-in. At first it writes "new" to `a.txt` and says "Done." */
  agent(turns: Turn[]): void {
    const script = join(this.root, 'script.json');
    this.write(`${script}.new`, JSON.stringify({ record: 'prompts.jsonl', turns }));
    renameSync(`${script}.new`, script);
  }

  /** What the stand-in has been told so far. */
  prompts(): Prompt[] {
    const file = join(this.root, 'prompts.jsonl');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line) as Prompt);
  }

  /** Starts the daemon if it is not running. It keeps its address. */
  async start(): Promise<void> {
    this.url = (JSON.parse(await this.sh('flowsmith daemon start --json')) as DaemonView).url;
  }

  async stop(): Promise<void> {
    await this.sh('flowsmith daemon stop');
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** The daemon stays down until `start`, `restart` or a `flowsmith` command. */
  async kill(): Promise<void> {
    const { pid } = await this.call('daemon/status');
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => existsSync(`/proc/${String(pid)}`)).toBe(false);
  }
}

/** A world with no repository yet and no daemon running. */
export async function holdWorld(
  page: Page,
  agents: string[] = [],
): Promise<{ world: World; end: () => Promise<void> }> {
  // In a group of its own, so that it can still clean up after Ctrl-C.
  const holder = spawn(process.env.FLOWSMITH_XTASK ?? '', ['e2e-world', ...agents], {
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(holder, 'exit');
  const first = await createInterface(holder.stdout)[Symbol.asyncIterator]().next();
  if (first.done) throw new Error('The world could not be made.');
  const world = new World(JSON.parse(first.value) as Place, page);
  world.agent([{ do: [{ write: { path: 'a.txt', text: 'new\n' } }, { say: 'Done.' }] }]);
  const end = async () => {
    holder.stdin.end();
    await ended;
  };
  return { world, end };
}

export const test = base.extend<{ agents: string[]; world: World }>({
  agents: [[], { option: true }],

  context: async ({ context }, provide) => {
    const faults: string[] = [];
    context.on('weberror', (fault) => faults.push(fault.error().stack ?? fault.error().message));
    await context.exposeFunction('reportViolation', (what: string) => faults.push(`CSP: ${what}`));
    await context.addInitScript(
      `addEventListener('securitypolicyviolation', (it) => reportViolation(it.violatedDirective + ' ' + it.blockedURI))`,
    );
    await provide(context);
    expect(faults, 'uncaught errors and CSP violations').toEqual([]);
  },

  world: async ({ context, page, agents }, provide, info) => {
    const { world, end } = await holdWorld(page, agents);
    try {
      await Promise.all([world.makeRepo('api'), world.start()]);
      await provide(world);
      const log = readFileSync(join(world.home, 'daemon.log'), 'utf8');
      if (log && info.status !== info.expectedStatus) await info.attach('daemon.log', { body: log });
      // A page that is still fetching its code would report the daemon's end as a fault of its own.
      if (info.status === info.expectedStatus) await Promise.all(context.pages().map((it) => it.close()));
    } finally {
      await end();
    }
  },
});
