// This page's one link to the daemon, and how it signs in.

import { create } from 'zustand';
import { type CallError, Link, type Status } from './link';

const TOKEN = 'flowsmith.token.1';

/** What `flowsmith` put after the `#`. It leaves the address at once, since the code is a secret. */
const invitation: { code: string | null; folder: string | null } = { code: null, folder: null };

function takeInvitation(): void {
  const fragment = new URLSearchParams(location.hash.slice(1));
  if (!fragment.has('code')) return;
  Object.assign(invitation, { code: fragment.get('code'), folder: fragment.get('folder') });
  history.replaceState(null, '', location.pathname + location.search);
}

/** The repository that `flowsmith` was run in, if any. */
export function startingFolder(): string | null {
  return invitation.folder;
}

export const useConnection = create<{ status: Status }>(() => ({ status: 'connecting' }));

export const link = new Link(
  `${location.origin.replace(/^http/, 'ws')}/rpc`,
  {
    async token(ask) {
      const { code } = invitation;
      try {
        if (code) localStorage.setItem(TOKEN, await ask('browser/sign-in', { code }));
      } catch (error) {
        // With a code that is spent, an earlier token may still hold.
        if ((error as CallError).reason === 'disconnected') throw error;
      }
      invitation.code = null;
      return localStorage.getItem(TOKEN);
    },
  },
  (status) => useConnection.setState({ status }),
);

export const call = link.call;

/** An id under which a change may be sent again and still happen once. */
export function newCommand(): string {
  return crypto.randomUUID();
}

export function connect(): void {
  const attempt = () => {
    takeInvitation();
    link.connect();
  };
  // `storage` tells that another tab has signed in.
  for (const event of ['online', 'focus', 'hashchange', 'storage']) addEventListener(event, attempt);
  attempt();
}
