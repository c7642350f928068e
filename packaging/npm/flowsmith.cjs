#!/usr/bin/env node
// Runs the binary that this package carries for this platform, as if it had been started directly.

'use strict';

const { existsSync, readdirSync } = require('node:fs');
const { join } = require('node:path');

const LOADERS = { 'linux-x64': '/lib64/ld-linux-x86-64.so.2', 'linux-arm64': '/lib/ld-linux-aarch64.so.1' };
const FROM_SOURCE = `Build it from source, as ${join(__dirname, 'docs', 'install.md')} describes.`;

const platform = `${process.platform}-${process.arch}`;
const isWindows = process.platform === 'win32';
const carried = join(__dirname, 'binaries');
const binary = join(carried, platform, isWindows ? 'flowsmith.exe' : 'flowsmith');
const args = process.argv.slice(2);

function refuse(cause, hint) {
  console.error(`Error: ${cause}\nHint: ${hint}`);
  process.exitCode = 1;
}

/** Where Node.js cannot become another program, it stays as the parent, and ends as the child does. */
function supervise() {
  const { isatty } = require('node:tty');
  // A terminal sends these to the child as well, and a second Ctrl-C means something else.
  const typed = [0, 1, 2].some(isatty) ? ['SIGINT', 'SIGQUIT'] : [];
  const signals = isWindows ? ['SIGINT', 'SIGBREAK'] : ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR2'];
  for (const signal of signals) {
    // On Windows the console tells the child itself, and `kill` would end it at once.
    process.on(signal, () => isWindows || typed.includes(signal) || child.kill(signal));
  }
  const child = require('node:child_process').spawn(binary, args, { stdio: 'inherit' });
  child.on('error', (error) => refuse(`cannot start ${binary}: ${error.code}`, 'Install the package again.'));
  child.on('exit', (code, signal) => {
    // For a signal that Node.js ignores, such as SIGPIPE, the status is the one that a shell would show.
    process.exitCode = code ?? 128 + require('node:os').constants.signals[signal];
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

if (!existsSync(binary)) {
  const others = existsSync(carried) ? readdirSync(carried).sort().join(', ') : 'none';
  refuse(`this package has no Flowsmith for ${platform}; it carries ${others}`, FROM_SOURCE);
} else if (platform in LOADERS && !existsSync(LOADERS[platform])) {
  refuse(`this package's Flowsmith needs glibc, and ${LOADERS[platform]} is missing`, FROM_SOURCE);
} else if (process.execve && !isWindows) {
  process.execve(binary, [binary, ...args], process.env);
} else {
  supervise();
}
