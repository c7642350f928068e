// Sends a message to a chat from outside its composer.

import { call } from '../protocol/client';
import type { SessionView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { post } from './outbox';

/**
 * To `session`, with the agent of its last message, or else to a new chat in the workspace of that id. It goes through
 * the outbox. If it is refused, the promise fails and the message waits in that chat's draft.
 */
export async function sendToChat({
  session,
  workspace,
  message,
}: {
  session?: string;
  workspace?: string;
  message: string;
}): Promise<SessionView> {
  const draft = { text: message, files: [], picks: null };
  if (session) return post(session, { ...draft, session, folder: '' });
  const found = (await call('workspace/list', {})).find(({ id }) => id === workspace);
  if (!found) throw new CallError('not-found', workspace);
  return post(found.id, { ...draft, session: null, folder: found.folder });
}
