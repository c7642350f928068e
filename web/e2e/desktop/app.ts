// The real desktop app. Playwright cannot attach to its web view, so this speaks WebDriver to WebKit's own driver.

import { resolve } from 'node:path';
import { expect } from '@playwright/test';
import type { Screen } from './screen';

export const PROGRAM = resolve('../target/desktop/debug/flowsmith-desktop');
/** The test has a network of its own, so every port is free. */
const PORT = '4444';

async function send<T>(path: string, body?: object): Promise<T> {
  const request = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(`http://127.0.0.1:${PORT}${path}`, request);
  const { value } = (await response.json()) as { value: T };
  if (!response.ok) throw new Error(`${path}: ${JSON.stringify(value)}`);
  return value;
}

export class App {
  #session = '';

  constructor(private readonly screen: Screen) {}

  async open(): Promise<void> {
    const driver = ['TAURI_WEBVIEW_AUTOMATION=true', '/usr/bin/WebKitWebDriver', `--port=${PORT}`];
    this.screen.start('env', ...driver).stderr?.pipe(process.stderr);
    await expect(() => send('/status')).toPass();
    const alwaysMatch = {
      pageLoadStrategy: 'none',
      'webkitgtk:browserOptions': { binary: PROGRAM, args: [] },
    };
    const { sessionId } = await send<{ sessionId: string }>('/session', { capabilities: { alwaysMatch } });
    this.#session = `/session/${sessionId}`;
  }

  /** Evaluates an expression in the present window. */
  value<T>(expression: string): Promise<T> {
    return send(`${this.#session}/execute/sync`, { script: `return ${expression}`, args: [] });
  }

  /** Waits until it has this value. A page that is loading has none. */
  async until(expression: string, value: unknown): Promise<void> {
    await expect.poll(() => this.value(expression).catch(String), expression).toEqual(value);
  }

  shows(text: string): Promise<void> {
    return this.until('document.body.innerText', expect.stringContaining(text));
  }

  /** What a command of the app gives, or why it is refused. */
  command(name: string, args: object = {}): Promise<unknown> {
    return this.value(`__TAURI_INTERNALS__.invoke('${name}', ${JSON.stringify(args)}).catch(String)`);
  }

  /** Clicks the last control that has this text or label, once it can be clicked. */
  async press(name: string): Promise<void> {
    const value = `(//*[self::button or self::a or self::input or @role="menuitem"][not(@disabled)]
      [normalize-space()="${name}" or @aria-label="${name}"])[last()]`;
    await expect(async () => {
      const found = await send<object>(`${this.#session}/element`, { using: 'xpath', value });
      await send(`${this.#session}/element/${String(Object.values(found)[0])}/click`, {});
    }).toPass({ timeout: 30_000 });
  }

  async turnTo(window: 'cockpit' | 'pet'): Promise<void> {
    await expect(async () => {
      for (const handle of await send<string[]>(`${this.#session}/window/handles`)) {
        await send(`${this.#session}/window`, { handle });
        if ((await this.value('__TAURI_INTERNALS__.metadata.currentWindow.label')) === window) return;
      }
      throw new Error(`The app has no window ${window}.`);
    }).toPass({ timeout: 30_000 });
  }

  /** The labels of the tray's menu, as a tray reads them. */
  async menu(): Promise<string[]> {
    const bus = (method: string, ...args: string[]) =>
      this.screen.ask('org.freedesktop.DBus', '/', method, ...args);
    const processOf = async (name: string) =>
      /uint32 \d+/.exec(await bus('GetConnectionUnixProcessID', `string:${name}`))?.[0];
    const own = await processOf('dev.flowsmith.desktop.SingleInstance');
    for (const name of (await bus('ListNames')).match(/:1\.\d+/g) ?? []) {
      if ((await processOf(name)) !== own) continue;
      const path = '/org/ayatana/NotificationItem/tray_icon_tray_app_flowsmith/Menu';
      const args = ['int32:0', 'int32:-1', 'array:string:label'];
      const layout = await this.screen.ask(name, path, 'com.canonical.dbusmenu.GetLayout', ...args);
      const labels = [...layout.matchAll(/variant +string "(.*)"/g)].map(([, label = '']) => label);
      if (labels.includes('Open Flowsmith')) return labels;
    }
    return [];
  }
}
