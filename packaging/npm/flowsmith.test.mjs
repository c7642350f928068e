// The wrapper around a shell that stands in for the binary, so that each case can say what the binary does.

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

function wrapper(t, platform = `${process.platform}-${process.arch}`) {
  const folder = mkdtempSync(join(tmpdir(), 'npm 包 '));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'binaries', platform), { recursive: true });
  symlinkSync('/bin/sh', join(folder, 'binaries', platform, 'flowsmith'));
  copyFileSync(new URL('flowsmith.cjs', import.meta.url), join(folder, 'flowsmith.cjs'));
  return join(folder, 'flowsmith.cjs');
}

const run = (file, args, input) => spawnSync(process.execPath, [file, ...args], { input, encoding: 'utf8' });

/** Collects a child's output, and lets a case wait for a word in it. */
function listen(child) {
  const heard = {
    text: '',
    async until(word) {
      while (!heard.text.includes(word)) await once(child.stdout, 'data');
    },
  };
  child.stdout.on('data', (data) => (heard.text += data));
  return heard;
}

test('arguments, input, both outputs and the status pass through', (t) => {
  const script = 'cat; printf "[%s]" "$@"; echo oops >&2; exit 3';
  const { stdout, stderr, status } = run(wrapper(t), ['-c', script, 'sh', 'a b', '', '--help', '$分'], 'in');
  assert.deepEqual([stdout, stderr, status], ['in[a b][][--help][$分]', 'oops\n', 3]);
});

test('it dies of the signal that the binary dies of', (t) => {
  for (const name of ['TERM', 'KILL']) {
    assert.equal(run(wrapper(t), ['-c', `kill -${name} $$`]).signal, `SIG${name}`);
  }
});

for (const name of ['HUP', 'INT', 'TERM']) {
  test(`SIG${name} reaches the binary, which decides what follows`, async (t) => {
    const child = spawn(process.execPath, [wrapper(t), '-c', `trap 'exit 7' ${name}; echo ready; read _`]);
    await listen(child).until('ready');
    child.kill(`SIG${name}`);
    assert.deepEqual(await once(child, 'exit'), [7, null]);
  });
}

test('Ctrl-C on a terminal reaches the binary once', async (t) => {
  // Signals are handled in the order of their numbers, so a second SIGINT would come before the SIGTERM.
  const inner = `trap 'echo caught' INT; trap 'exit 7' TERM; echo "ready $OUTER."; while :; do read _; done`;
  const env = { ...process.env, SHELL: '/bin/sh', NODE: process.execPath, FILE: wrapper(t), INNER: inner };
  const line = 'OUTER=$$ exec "$NODE" "$FILE" -c "$INNER"';
  const terminal = spawn('script', ['--quiet', '--return', '--command', line, '/dev/null'], { env });
  const heard = listen(terminal);
  await heard.until('.');
  terminal.stdin.write('\x03');
  await heard.until('caught');
  process.kill(Number(/ready (\d+)/.exec(heard.text)[1]), 'SIGTERM');
  assert.deepEqual(await once(terminal, 'close'), [7, null]);
  assert.equal(heard.text.match(/caught/g).length, 1);
});

test('on another platform it names both', (t) => {
  const { stderr, status } = run(wrapper(t, 'aix-ppc64'), []);
  assert.equal(status, 1);
  assert.match(
    stderr,
    /^Error: this package has no Flowsmith for linux-\w+; it carries aix-ppc64\nHint: Build/,
  );
});
