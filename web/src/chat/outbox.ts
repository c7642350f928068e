// Messages on their way. Each is stored with its command id before it is sent, and until the daemon has answered, so
// that it arrives once whatever happens to the page, the connection or the daemon.

import { create } from 'zustand';
import { call, newCommand, useConnection } from '../protocol/client';
import type { SessionView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { records } from '../state/records';
import { explain, toast } from '../ui/toast';
import { type Draft, returnToDraft } from './drafts';
import { t } from './messages';

export interface Outgoing extends Draft {
  command: string;
  /** `null` for a new chat in `folder`. */
  session: string | null;
  folder: string;
}

/** By the key of the draft that they came from, oldest first. */
export const outbox = records<Outgoing[]>('outbox', 1, []);

/** What the daemon has just taken, which stays in view until the transcript has it. */
export const useDelivered = create<{ message: Outgoing; view: SessionView }[]>(() => []);
const DELIVERED_MS = 3000;

const lines = new Map<string, Promise<unknown>>();

/** A message that is refused goes back to the draft `key`, and the promise fails. */
export function post(key: string, draft: Omit<Outgoing, 'command'>): Promise<SessionView> {
  const message = { ...draft, command: newCommand() };
  outbox.set(key, [...outbox.get(key), message]);
  return inOrder(key, message);
}

export function showRefusal(error: unknown): void {
  const { cause, hint } = explain(error);
  toast.error(t('notSent'), { description: [cause, hint].filter(Boolean).join('\n'), duration: 10_000 });
}

/** Ends when the daemon has taken or refused all that was posted for `key`. */
export async function outboxEmptied(key: string): Promise<void> {
  await Promise.allSettled([lines.get(key)]);
}

/** Sends what an earlier page left. */
export function resumeOutbox(): void {
  for (const key of outbox.keys().filter((key) => !lines.has(key))) {
    for (const message of outbox.get(key)) inOrder(key, message).catch(showRefusal);
  }
}

function inOrder(key: string, message: Outgoing): Promise<SessionView> {
  const next = () => deliver(key, message);
  const done = (lines.get(key) ?? Promise.resolve()).then(next, next);
  lines.set(key, done);
  return done;
}

async function deliver(key: string, message: Outgoing): Promise<SessionView> {
  /** False if another tab has dealt with it. */
  const remove = () => {
    const all = outbox.get(key);
    const rest = all.filter(({ command }) => command !== message.command);
    outbox.set(key, rest.length > 0 ? rest : null);
    return rest.length < all.length;
  };
  try {
    const view = await send(message);
    const delivery = { message, view };
    useDelivered.setState((all) => [...all, delivery], true);
    setTimeout(() => useDelivered.setState((all) => all.filter((it) => it !== delivery), true), DELIVERED_MS);
    remove();
    return view;
  } catch (error) {
    if (remove()) returnToDraft(key, message);
    throw error;
  }
}

async function send(message: Outgoing): Promise<SessionView> {
  const { command, session, folder, text, files, picks } = message;
  const params = { command, session, folder, message: text, attachments: files };
  try {
    return await call('session/send', { ...params, ...picks, agent: picks?.agent || null });
  } catch (error) {
    if (!(error instanceof CallError && error.message === 'the daemon is stopping')) throw error;
  }
  // The next daemon gets it.
  await new Promise<void>((resolve) => {
    if (useConnection.getState().status !== 'open') return resolve();
    const stop = useConnection.subscribe(() => resolve(stop()));
  });
  return send(message);
}
