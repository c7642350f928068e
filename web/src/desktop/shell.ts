interface Bridge {
  invoke: <T>(command: string, args?: object) => Promise<T>;
}

/** What the desktop app puts into each of its pages before they load. */
const bridge = (globalThis as { __TAURI_INTERNALS__?: Bridge }).__TAURI_INTERNALS__;

/** Whether this page is in a window of the desktop app. */
export const isDesktop: boolean = bridge !== undefined;

/** Runs a command of the desktop app. Rejects with an `Error` that says why it failed. */
export async function shell<T>(command: string, args?: object): Promise<T> {
  if (!bridge) throw new Error(`${command} needs the desktop app`);
  try {
    return await bridge.invoke<T>(command, args);
  } catch (reason) {
    throw reason instanceof Error ? reason : new Error(String(reason));
  }
}
