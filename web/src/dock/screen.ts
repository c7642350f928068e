// One terminal's emulator, joined to its program. It lasts as long as its tab, whether the dock shows or not.

import { FitAddon } from '@xterm/addon-fit';
import { WebLinksAddon } from '@xterm/addon-web-links';
import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { call, newCommand, useConnection } from '../protocol/client';
import { CallError } from '../protocol/link';
import { TERMINAL_RESTED } from '../state/focus';
import { records } from '../state/records';
import { copyText } from '../ui/clipboard';
import { showError } from '../ui/toast';
import { look } from './look';
import { t } from './messages';
import { lastSize, mark, type Tab, useTerminals } from './terminals';
import { inOrder, isAnswer } from './typing';

const SCROLLBACK_LINES = 10_000;
const HIDE_CURSOR = '\x1b[?25l';

/** Of this browser's pages, only the one that last used a terminal answers its questions. */
const speaker = records<string | null>('terminal-page', 1, null);
const THIS_PAGE = newCommand();

const REST_MS = 600;
let resting: ReturnType<typeof setTimeout> | undefined;

function noteOutput(): void {
  clearTimeout(resting);
  resting = setTimeout(() => dispatchEvent(new Event(TERMINAL_RESTED)), REST_MS);
}

export class Screen {
  private readonly element = document.createElement('div');
  private readonly fitter = new FitAddon();
  private readonly stop = new AbortController();
  private readonly xterm: Terminal;
  /** Output before this place was written while this page was not listening. */
  private liveFrom: Promise<number>;
  private isReplaying = false;
  private isResizing = false;

  constructor(private readonly tab: Tab) {
    const xterm = (this.xterm = new Terminal({
      ...look(),
      cols: lastSize.columns,
      rows: lastSize.rows,
      scrollback: SCROLLBACK_LINES,
      overviewRuler: { width: 8 },
      linkHandler: {
        activate: openLink,
        // The words of such a link need not be its address.
        hover: (_, address) => (this.element.title = address),
        leave: () => this.element.removeAttribute('title'),
      },
    }));
    xterm.loadAddon(this.fitter);
    xterm.loadAddon(new WebLinksAddon(openLink));
    xterm.attachCustomKeyEventHandler((event) => this.isForProgram(event));
    const send = inOrder((text) => call('terminal/write', { terminal: tab.id, text }), this.fail);
    xterm.onData((data) => {
      const mayAnswer = !this.isReplaying && speaker.get('last') === THIS_PAGE;
      if (mayAnswer || !isAnswer(data)) send(data);
    });
    this.element.addEventListener('focusin', () => this.claim());
    this.liveFrom = tab.fresh ? Promise.resolve(0) : this.findEnd();
  }

  /** Returns what takes it off the page again. */
  show(parent: HTMLElement): () => void {
    parent.append(this.element);
    if (!this.xterm.element) {
      this.xterm.open(this.element);
      this.fitter.fit();
      void this.read().catch(this.fail);
    }
    this.xterm.textarea?.setAttribute('aria-label', t('input'));
    this.claim();
    const size = new ResizeObserver(() => {
      this.fitter.fit();
      void this.tellSize();
    });
    // xterm rests until it sees that it shows again. Resized before that, it scrolls up and stops following the output.
    const sight = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && size.observe(parent));
    sight.observe(this.element);
    return () => {
      sight.disconnect();
      size.disconnect();
      this.element.remove();
    };
  }

  focus(): void {
    this.xterm.focus();
  }

  press(key: string): void {
    const isArrow = key.startsWith('\x1b[') && this.xterm.modes.applicationCursorKeysMode;
    this.xterm.input(isArrow ? key.replace('[', 'O') : key);
  }

  restyle(): void {
    this.xterm.options = look();
    // Another font or size has other cells.
    if (!this.element.isConnected) return;
    const { cols, rows } = this.xterm;
    this.fitter.fit();
    if (cols !== this.xterm.cols || rows !== this.xterm.rows) void this.tellSize();
  }

  /** The request waits for the connection, and so finds the end of what was missed. */
  expectReplay(): void {
    this.liveFrom = this.findEnd();
  }

  dispose(): void {
    this.stop.abort();
    this.xterm.dispose();
  }

  /** Another page may have given the terminal its own size. */
  private claim(): void {
    speaker.set('last', THIS_PAGE);
    void this.tellSize();
  }

  private async tellSize(): Promise<void> {
    if (this.isResizing || this.xterm.options.disableStdin) return;
    const size = { columns: this.xterm.cols, rows: this.xterm.rows };
    Object.assign(lastSize, size);
    this.isResizing = true;
    await call('terminal/resize', { terminal: this.tab.id, ...size }).catch(this.fail);
    this.isResizing = false;
    if (size.columns !== this.xterm.cols || size.rows !== this.xterm.rows) await this.tellSize();
  }

  /** A read past the end answers at once, with the end. */
  private findEnd(): Promise<number> {
    return call('terminal/read', { terminal: this.tab.id, cursor: Number.MAX_SAFE_INTEGER }).then(
      (page) => page.next,
      () => 0,
    );
  }

  /** Each page is asked for once the last is drawn, so a flood never piles up here. */
  private async read(): Promise<void> {
    for (let cursor = 0; ;) {
      const page = await call('terminal/read', { terminal: this.tab.id, cursor }, this.stop.signal);
      const bytes = Uint8Array.from(atob(page.base64), (letter) => letter.charCodeAt(0));
      const old = Math.max((await this.liveFrom) - page.start, 0);
      if (page.start > cursor) await this.draw(`\x1b[0m\r\n\x1b[90m… ${t('cut')}\x1b[0m\r\n`);
      this.isReplaying = true;
      await this.draw(bytes.subarray(0, old));
      this.isReplaying = false;
      await this.draw(bytes.subarray(old));
      if (bytes.length > old) noteOutput();
      if (page.ended) return this.end({ ended: true });
      cursor = page.next;
    }
  }

  private async draw(data: string | Uint8Array): Promise<void> {
    this.stop.signal.throwIfAborted();
    if (data.length > 0) await new Promise<void>((drawn) => this.xterm.write(data, drawn));
  }

  private end(how: Partial<Tab>): void {
    this.xterm.options.disableStdin = true;
    this.xterm.write(HIDE_CURSOR);
    mark(this.tab.id, how);
  }

  private readonly fail = (error: unknown): void => {
    if (this.stop.signal.aborted) return;
    if (error instanceof CallError && error.reason === 'not-found') this.end({ gone: true });
    else showError(error);
  };

  /** Ctrl with a letter is the program's. The page keeps ⌘, Ctrl+` and some keys with Ctrl and Shift. */
  private isForProgram(event: KeyboardEvent): boolean {
    const { ctrlKey, shiftKey, altKey, metaKey, code } = event;
    if (metaKey) return code === 'KeyA';
    if (!ctrlKey || altKey) return true;
    if (code === 'Backquote') return false;
    if (!shiftKey || !['KeyC', 'KeyK', 'KeyV'].includes(code)) return true;
    if (event.type !== 'keydown' || code === 'KeyV') return false;
    event.preventDefault();
    if (code === 'KeyK') dispatchEvent(new KeyboardEvent('keydown', { key: 'k', code, ctrlKey }));
    else if (this.xterm.hasSelection()) copyText(this.xterm.getSelection()).catch(showError);
    return false;
  }
}

function openLink(_: MouseEvent, address: string): void {
  if (/^https?:\/\//i.test(address)) open(address, '_blank', 'noopener,noreferrer');
}

const screens = new Map<string, Screen>();

export function screenOf(tab: Tab): Screen {
  const screen = screens.get(tab.id) ?? new Screen(tab);
  screens.set(tab.id, screen);
  return screen;
}

/** The emulator measures its cells once, so its font must be there first. */
export const fontLoaded: Promise<unknown> = document.fonts
  .load(`1em ${look().fontFamily || 'monospace'}`)
  .catch(() => {});

useTerminals.subscribe(({ tabs }) => {
  for (const [id, screen] of screens) {
    if (!tabs.some((tab) => tab.id === id) && screens.delete(id)) screen.dispose();
  }
});
useConnection.subscribe(({ status }, before) => {
  if (before.status === 'open' && status !== 'open') screens.forEach((screen) => screen.expectReplay());
});
new MutationObserver(() => screens.forEach((screen) => screen.restyle())).observe(document.documentElement, {
  attributes: true,
});
