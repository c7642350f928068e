// Starts the phone's side: it keeps its own pairings, and reaches each host itself.

import { dialHostsWith } from '../protocol/client';
import { CallError } from '../protocol/link';
import type { Directory, Entry } from './directory';
import { followDirectory, linkTo, reconnect } from './hosts';
import { t } from './messages';
import { pair } from './pair';
import {
  allPairings,
  changePairing,
  nameOf,
  type Pairing,
  pairingWith,
  removePairing,
  watchPairings,
} from './pairings';
import { Peer } from './peer';

const MAX_NAME = 64;
/** How long a host that is being removed has to hear of it. */
const FAREWELL_MS = 4000;

const peers = new Map<string, Peer>();
let show: (entries: Entry[]) => void = () => {};

function entryOf(pairing: Pairing): Entry {
  const { hostKey: key, rights, version } = pairing;
  return { key, name: nameOf(pairing), route: peers.get(key)?.route ?? null, rights, version };
}

function publish(): void {
  show(allPairings().map(entryOf));
}

function peerOf(key: string): Peer {
  const moved = () => {
    publish();
    if (peer.route) linkTo(key).connect();
  };
  const peer: Peer = peers.get(key) ?? new Peer(key, moved);
  peers.set(key, peer);
  return peer;
}

const directory: Directory = {
  watch(listener) {
    show = listener;
    watchPairings(() => {
      peers.forEach((peer) => peer.review());
      publish();
    });
    publish();
  },

  add: async (code) => entryOf(await pair(code)),

  rename(key, name) {
    return new Promise((resolve) => {
      const [pairing, alias] = [pairingWith(key), name.trim()];
      if (!alias || [...alias].length > MAX_NAME)
        throw new CallError('invalid', t('badName', { most: MAX_NAME }));
      resolve(pairing ? changePairing(pairing, { alias }) : undefined);
    });
  },

  async remove(key) {
    const pairing = pairingWith(key);
    if (!pairing) return false;
    const isRevoked = pairing.refusal !== null || (await revoke(pairing));
    removePairing(key);
    return isRevoked;
  },
};

async function revoke({ hostKey, device }: Pairing): Promise<boolean> {
  try {
    await linkTo(hostKey).call('device/revoke', { device }, AbortSignal.timeout(FAREWELL_MS));
    return true;
  } catch {
    // The host may end the link before it answers.
    return Boolean(pairingWith(hostKey)?.refusal);
  }
}

function wake(): void {
  if (document.hidden) return;
  peers.forEach((peer) => peer.wake());
  reconnect();
}

/** Gives the code in the address, if any, and takes it out of there since it is a secret. It does not pair. */
export function takeCode(): string | null {
  if (!location.hash.startsWith('#pair?')) return null;
  const code = `flowsmith://${location.hash.slice(1)}`;
  history.replaceState(null, '', location.pathname + location.search);
  return code;
}

export function startPhone(): { code: string | null } {
  const code = takeCode();
  dialHostsWith((key, on) => peerOf(key).dial(on));
  followDirectory(directory);
  addEventListener('online', wake);
  document.addEventListener('visibilitychange', wake);
  // A move between Wi-Fi and mobile data is no `online`. Not every browser tells of it.
  const { connection } = navigator as { connection?: EventTarget & { type?: string } };
  let type = connection?.type;
  connection?.addEventListener('change', () => {
    if (type !== connection.type) wake();
    type = connection.type;
  });
  return { code };
}
