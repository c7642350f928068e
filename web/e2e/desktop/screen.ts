// A desktop of the test's own: an X server, a session bus, a window manager, a compositor, a tray and notifications.

import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';

/** It has no services, so nothing of the machine's own is started through it. */
const BUS = `<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`;
const DUNST = `[global]
markup = full
origin = top-right
offset = 16x48
mouse_left_click = do_action, close_current
[urgency_normal]
timeout = 0
`;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export class Screen {
  readonly env: Record<string, string>;
  readonly #folder = mkdtempSync('/tmp/screen-');
  readonly #started: ChildProcess[] = [];

  constructor(env: Record<string, string>) {
    this.env = {
      ...env,
      LANG: 'C.UTF-8',
      NO_AT_BRIDGE: '1',
      GSETTINGS_BACKEND: 'memory',
      XDG_RUNTIME_DIR: this.#folder,
    };
  }

  async open(): Promise<void> {
    const file = (name: string, text: string) => {
      writeFileSync(join(this.#folder, name), text);
      return join(this.#folder, name);
    };
    const firstLine = async (it: ChildProcess) => String(await once(createInterface(it.stdout!), 'line'));
    const server = this.start('Xvfb', '-displayfd', '1', '-noreset', '-screen', '0', '1440x960x24');
    this.env.DISPLAY = `:${await firstLine(server)}`;
    const bus = this.start('dbus-daemon', '--print-address', '--config-file', file('bus.conf', BUS));
    this.env.DBUS_SESSION_BUS_ADDRESS = await firstLine(bus);
    this.start('openbox');
    await expect.poll(() => this.attempt('xdotool', 'get_num_desktops')).not.toBe('');
    this.start('xcompmgr');
    this.start('dunst', '-config', file('dunstrc', DUNST));
    this.start('trayer', '--edge', 'top', '--align', 'left', '--widthtype', 'pixel', '--width', '40');
    await expect.poll(() => this.ask('org.freedesktop.DBus', '/', 'ListNames')).toContain('Notifications');
    await this.box('--class', 'trayer');
  }

  /** `program` is a path, or the name of one of the system's. */
  start(program: string, ...args: string[]): ChildProcess {
    const child = spawn(pathOf(program), args, {
      cwd: this.#folder,
      env: this.env,
      detached: true,
      stdio: 'pipe',
    });
    child.stderr.resume();
    this.#started.push(child);
    return child;
  }

  async run(program: string, ...args: string[]): Promise<string> {
    return (
      await promisify(execFile)(pathOf(program), args, { cwd: this.#folder, env: this.env, timeout: 60_000 })
    ).stdout.trim();
  }

  /** With no output if it fails. */
  attempt(program: string, ...args: string[]): Promise<string> {
    return this.run(program, ...args).catch(() => '');
  }

  /** Runs xdotool. */
  act(words: string): Promise<string> {
    return this.run('xdotool', ...words.split(' '));
  }

  /** Calls a method on the session bus. One with no dot is the destination's own. */
  ask(to: string, path: string, method: string, ...args: string[]): Promise<string> {
    const name = method.includes('.') ? method : `${to}.${method}`;
    return this.attempt(
      'dbus-send',
      '--print-reply',
      '--reply-timeout=2000',
      `--dest=${to}`,
      path,
      name,
      ...args,
    );
  }

  /** The ids of the visible windows that match. */
  async windows(by: '--name' | '--class', pattern: string): Promise<string[]> {
    return (await this.attempt('xdotool', 'search', '--onlyvisible', by, pattern))
      .split('\n')
      .filter(Boolean);
  }

  /** Waits for one such window. */
  async box(by: '--name' | '--class', pattern: string): Promise<Box> {
    await expect.poll(() => this.windows(by, pattern), `a window ${pattern}`).toHaveLength(1);
    const text = await this.run('xwininfo', '-id', ...(await this.windows(by, pattern)));
    const figure = (name: string) => Number(new RegExp(`${name}: +(-?\\d+)`).exec(text)?.[1]);
    const [x, y] = [figure('Absolute upper-left X'), figure('Absolute upper-left Y')];
    return { x, y, width: figure('Width'), height: figure('Height') };
  }

  /** As from the keyboard, in the window with this title. */
  async keys(title: string, keys: string): Promise<void> {
    await this.box('--name', title);
    await this.run('xdotool', 'windowactivate', '--sync', ...(await this.windows('--name', title)));
    await this.act(`key ${keys}`);
  }

  async click({ x, y, width, height }: Box): Promise<void> {
    await this.act(`mousemove ${String(x + (width >> 1))} ${String(y + (height >> 1))} click 1`);
  }

  /** With `FLOWSMITH_SHOTS`, and then it needs ImageMagick. */
  async shoot(name: string): Promise<void> {
    const folder = process.env.FLOWSMITH_SHOTS;
    if (!folder) return;
    mkdirSync(folder, { recursive: true });
    // Nothing tells when a web view has painted.
    await new Promise((resolve) => setTimeout(resolve, 1200));
    await this.run(
      'import',
      '-window',
      'root',
      '-crop',
      '1440x960+0+0',
      '+repage',
      join(folder, `desktop-${name}.png`),
    );
  }

  async close(): Promise<void> {
    for (const child of this.#started.reverse()) {
      if (!child.pid || child.exitCode !== null || child.signalCode) continue;
      // The X server must remove its socket. Some of the others ignore a polite request while they start.
      process.kill(-child.pid, child.spawnfile.endsWith('Xvfb') ? 'SIGTERM' : 'SIGKILL');
      await once(child, 'exit');
    }
    rmSync(this.#folder, { recursive: true, force: true });
  }
}

const pathOf = (program: string) => (program.includes('/') ? program : `/usr/bin/${program}`);
