// Which terminals this page has tabs for, and how one is opened. It loads no emulator, so any page may import it.

import { create } from 'zustand';
import { call, newCommand } from '../protocol/client';
import type { TerminalView } from '../protocol/generated';
import { prefer } from '../state/preferences';
import { records } from '../state/records';
import { showError } from '../ui/toast';

export interface Tab extends TerminalView {
  /** The daemon no longer has it. */
  gone?: boolean;
  /** This page opened it, so none of its output has been seen before. */
  fresh?: boolean;
}

interface Terminals {
  tabs: Tab[];
  chosen: string | null;
  /** How many are being opened. */
  opening: number;
  /** The one that takes the focus once it shows. */
  focus: string | null;
}

const remembered = records<TerminalView | null>('terminal', 1, null);
const last = remembered.get('chosen');

export const useTerminals = create<Terminals>(() => ({
  tabs: last ? [last] : [],
  chosen: last?.id ?? null,
  opening: 0,
  focus: null,
}));

/** A new terminal starts at the size of the last one shown, so that its first prompt need not be drawn again. */
export const lastSize = { columns: 100, rows: 16 };

export function choose(tab: Tab | undefined, { focus = true } = {}): void {
  const chosen = tab?.id ?? null;
  useTerminals.setState({ chosen, focus: focus ? chosen : null });
  remembered.set('chosen', tab ? { id: tab.id, folder: tab.folder, title: tab.title, ended: false } : null);
}

export function mark(id: string, change: Partial<Tab>): void {
  useTerminals.setState(({ tabs }) => ({
    tabs: tabs.map((it) => (it.id === id ? { ...it, ...change } : it)),
  }));
}

const closed = new Set<string>();

function add(views: TerminalView[]): void {
  useTerminals.setState(({ tabs }) => ({
    tabs: [...tabs, ...views.filter(({ id }) => !closed.has(id) && !tabs.some((it) => it.id === id))].sort(
      (a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }),
    ),
  }));
}

/** Brings the tabs in line with the daemon. One that it has lost stays, so that its last screen can be read. */
export async function listTerminals(): Promise<Tab[]> {
  const before = useTerminals.getState().tabs;
  const views = await call('terminal/list', {});
  add(views);
  for (const { id } of before) {
    const view = views.find((it) => it.id === id);
    if (!view || view.ended) mark(id, view ? { ended: true } : { gone: true });
  }
  const { tabs, chosen } = useTerminals.getState();
  if (!tabs.some((it) => it.id === chosen)) choose(tabs.at(-1), { focus: false });
  return tabs;
}

/** Shows the dock with a new terminal, in the person's home if there is no `folder`. A failure shows as a toast. */
export async function openTerminal({
  folder,
  ...what
}: {
  folder?: string;
  program?: string[];
  agent?: string;
}): Promise<void> {
  useTerminals.setState(({ opening }) => ({ opening: opening + 1 }));
  prefer({ dock: 'terminal' });
  try {
    folder ??= (await call('folder/list', {})).path;
    const view = await call('terminal/open', { command: newCommand(), folder, ...what, ...lastSize });
    add([view]);
    mark(view.id, { fresh: true });
    choose(view);
  } catch (error) {
    showError(error);
  } finally {
    useTerminals.setState(({ opening }) => ({ opening: opening - 1 }));
  }
}

/** The dock goes with its last terminal. */
export function closeTerminal(id: string): void {
  const { tabs, chosen } = useTerminals.getState();
  const rest = tabs.filter((it) => it.id !== id);
  closed.add(id);
  useTerminals.setState({ tabs: rest });
  if (chosen === id) choose(rest[tabs.findIndex((it) => it.id === id)] ?? rest.at(-1));
  if (rest.length === 0) prefer({ dock: null });
  call('terminal/close', { terminal: id }).catch((error: unknown) => {
    closed.delete(id);
    showError(error);
  });
}

export function isLive(tab: Tab): boolean {
  return !tab.ended && !tab.gone;
}
