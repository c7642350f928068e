// Starts and ends the programs under test, each in a scratch folder and with no more environment than it is given.

import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { vi } from 'vitest';

export const DEPLOY = resolve(import.meta.dirname, '..');
export const FLOWSMITH = resolve(DEPLOY, '..', process.env.FLOWSMITH_BINARY ?? 'target/debug/flowsmith');

/** A debug build takes the phone app from this folder, if it is set. */
export const PAGES = { FLOWSMITH_WEB_DIR: process.env.FLOWSMITH_WEB_DIR };

export type Variables = Record<string, string>;

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 60_000, interval: 20 });
}

export interface Program {
  firstLine: () => Promise<string>;
  hasEnded: () => boolean;
  /** All that it has written so far. */
  output: () => string;
  kill: () => Promise<void>;
}

export class Scratch {
  readonly folder = mkdtempSync(join(tmpdir(), 'flowsmith-relay-'));
  readonly #endings: (() => unknown)[] = [];

  start(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Program {
    // It leads a process group, so that nginx's workers go with it.
    const child = spawn(program, args, { cwd: this.folder, env, detached: true });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += String(text)));
    child.on('error', (error) => (output += error.message));
    const ended = new Promise((resolve) => child.on('close', resolve));
    const line = new Promise<string>((resolve) => createInterface(child.stdout).once('line', resolve));
    const failed = async () => {
      await ended;
      throw new Error(`${program} ended: ${output}`);
    };
    const kill = async () => {
      if (child.pid && !hasEnded(child)) process.kill(-child.pid, 'SIGKILL');
      await ended;
    };
    this.atEnd(kill);
    return {
      firstLine: () => Promise.race([line, failed()]),
      hasEnded: () => hasEnded(child),
      output: () => output,
      kill,
    };
  }

  atEnd(ending: () => unknown): void {
    this.#endings.unshift(ending);
  }

  async end(): Promise<void> {
    for (const ending of this.#endings) await ending();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}
