// This page's link to the current host, and how the cockpit signs in to its daemon.

import { currentHost, isPhone } from '../remote/current';
import { type CallError, Link, type Wire, type WireEvents } from './link';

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

function dialDaemon(on: WireEvents): Wire {
  const socket = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/rpc`);
  socket.onopen = on.open;
  socket.onmessage = ({ data }) => on.message(data as string);
  socket.onclose = () => on.close();
  return {
    send: (message) => socket.send(message),
    close() {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}

async function signIn(ask: Link['call']): Promise<string | null> {
  const { code } = invitation;
  try {
    if (code) localStorage.setItem(TOKEN, await ask('browser/sign-in', { code }));
  } catch (error) {
    // With a code that is spent, an earlier token may still hold.
    if ((error as CallError).reason === 'disconnected') throw error;
  }
  invitation.code = null;
  return localStorage.getItem(TOKEN);
}

let dialHost: (host: string, on: WireEvents) => Wire = (_, on) => dialDaemon(on);

/** The phone has no daemon to go through, and brings the code that reaches hosts itself. */
export function dialHostsWith(dial: typeof dialHost): void {
  dialHost = dial;
}

/** It is not connected yet. */
export function newLink(host: string): Link {
  return new Link({
    dial: (on) => dialHost(host, on),
    token: isPhone ? () => Promise.resolve('') : signIn,
    host: isPhone || !host ? undefined : host,
    isFar: host !== '',
  });
}

export const link = newLink(currentHost ?? '');
export const useConnection = link.useState;
export const call = link.call;

/** An id under which a change may be sent again and still happen once. */
export function newCommand(): string {
  // Browsers keep `randomUUID` from a page that came over plain HTTP.
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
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
