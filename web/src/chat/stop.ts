// Stops a chat's turn without losing the messages that wait behind it.

import { call } from '../protocol/client';
import type { SessionView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { draftOf, returnToDraft } from './drafts';
import { outboxEmptied, useDelivered } from './outbox';

/** Two stops at once would each put the same messages back. */
const stopping = new Set<string>();

/** An interrupt ends the waiting messages too, so they go back to the draft first. */
export async function stopChat(view: SessionView): Promise<void> {
  if (stopping.has(view.id)) return;
  stopping.add(view.id);
  try {
    await takeBack(view);
    await call('session/interrupt', { session: view.id });
  } finally {
    stopping.delete(view.id);
  }
}

async function takeBack(view: SessionView): Promise<void> {
  const session = view.id;
  await outboxEmptied(session);
  const sent = useDelivered.getState().findLast((it) => it.view.id === session)?.view;
  const { queue } = sent && sent.seq > view.seq ? sent : view;
  // The last one first, since each goes before what the draft has.
  for (const { number: turn } of queue.toReversed()) {
    try {
      returnToDraft(session, draftOf((await call('session/unqueue', { session, turn })).turn));
    } catch (error) {
      // It has begun meanwhile.
      if (!(error instanceof CallError && error.reason === 'refused')) throw error;
    }
  }
}
