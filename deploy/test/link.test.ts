// A real host and a real device, with the relay as their only route.

import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { refusal } from './peer';
import { FLOWSMITH } from './programs';
import type { Relay } from './relay';
import { start, TARGETS } from './targets';

/** A machine's `flowsmith`, which gives its JSON. PATH holds only git, so that no agent can be found. */
function machine({ scratch, place }: Relay, name: string) {
  const home = join(scratch.folder, name);
  mkdirSync(home);
  symlinkSync('/usr/bin/git', join(home, 'git'));
  const env = {
    HOME: home,
    PATH: home,
    SHELL: '/bin/false',
    FLOWSMITH_HOME: join(home, 'state'),
    FLOWSMITH_MODEL_DIR: join(home, 'no model'),
    SSL_CERT_FILE: place.authority,
  };
  const run = async <T>(...args: string[]) => {
    const { stdout } = await promisify(execFile)(FLOWSMITH, [...args, '--json'], { cwd: home, env });
    return JSON.parse(stdout) as T;
  };
  scratch.atEnd(() => run('daemon', 'stop').catch(() => undefined));
  return run;
}

/** Node.js has no BLAKE2b of 256 bits. */
function roomOf(code: string): string {
  const secret = Buffer.from(new URL(code).searchParams.get('s') ?? '', 'base64url');
  const input = Buffer.concat([Buffer.from('flowsmith-room-1'), secret]);
  const digest = execFileSync('b2sum', ['--length=256'], { input, encoding: 'utf8' });
  return Buffer.from(digest.slice(0, 64), 'hex').toString('base64url');
}

test.each(Object.entries(TARGETS))('%s carries a pairing, calls and a revocation', async (_, target) => {
  const relay = await start(target);
  const [host, laptop] = [machine(relay, 'host'), machine(relay, 'laptop')];
  const { code } = await host<{ code: string }>('pair', '--relay', relay.place.url, '--name', 'desk');
  await relay.comesToHold(1, 1);
  // The real host answers the relay's probe, and so keeps its seat.
  await (await relay.join('host', roomOf(code))).ends(4409, refusal);
  await laptop('hosts', 'add', code);
  const seen = await laptop('--host', 'desk', 'remote');
  expect(seen).toMatchObject({ settings: { name: 'desk' }, devices: [{ id: 'd1', route: 'relay' }] });
  await host('devices', 'revoke', 'd1');
  await expect(laptop('--host', 'desk', 'remote')).rejects.toThrow('desk has revoked this machine');
  await Promise.all([host('daemon', 'stop'), laptop('daemon', 'stop')]);
  await relay.comesToHold(0, 0);
});
