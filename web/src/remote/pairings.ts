// What a phone keeps of each host. Each is an entry of its own, read afresh for every use, so that tabs never
// overwrite each other's or bring back one that was removed. Any script of this origin can read the keys.

import type { Rights } from '../protocol/generated';
import { CallError } from '../protocol/link';
import type { Card } from './code';
import { PAIRING } from './current';
import { t } from './messages';
import { type Keys, newDeviceKey } from './noise';
import type { Welcome } from './session';

export interface Pairing extends Keys {
  device: string;
  rights: Rights;
  room: string;
  version: string;
  card: Card;
  /** What the person calls the host, in place of its card's name. */
  alias: string | null;
  /** Why the host ended the pairing. It is not dialled after that. */
  refusal: string | null;
}

/** The key of a pairing that is under way. If its answer is lost, only this key may use the code again. */
const TRYING = 'flowsmith.trying.1.';

const listeners = new Set<() => void>();

export function pairingWith(hostKey: string): Pairing | null {
  try {
    const stored = JSON.parse(localStorage.getItem(PAIRING + hostKey) ?? 'null') as Pairing | null;
    return stored?.deviceKey && Array.isArray(stored.card.addresses) ? stored : null;
  } catch {
    // It is damaged, and pairing again replaces it.
    return null;
  }
}

export function allPairings(): Pairing[] {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(PAIRING));
  return names.sort().flatMap((name) => pairingWith(name.slice(PAIRING.length)) ?? []);
}

export function nameOf({ alias, card }: Pairing): string {
  return alias ?? card.name;
}

/** Hears of this tab's changes and of the others'. */
export function watchPairings(listener: () => void): void {
  listeners.add(listener);
  addEventListener('storage', ({ key }) => (key === null || key.startsWith(PAIRING)) && listener());
}

/** The key to pair with, which is stored before it is tried. A host that still takes this device sees the same one. */
export function keysFor(hostKey: string): Keys {
  const known = pairingWith(hostKey);
  if (known && !known.refusal) return { hostKey, deviceKey: known.deviceKey };
  const deviceKey = localStorage.getItem(TRYING + hostKey) ?? newDeviceKey();
  store(TRYING + hostKey, deviceKey);
  return { hostKey, deviceKey };
}

export function dropTriedKey(hostKey: string): void {
  localStorage.removeItem(TRYING + hostKey);
}

export function factsOf({
  device,
  rights,
  room,
  version,
  card,
}: Welcome): Omit<Pairing, keyof Keys | 'alias'> {
  const { name, addresses, relay } = card;
  return { device, rights, room, version, card: { name, addresses, relay }, refusal: null };
}

export function savePairing(pairing: Pairing): void {
  store(PAIRING + pairing.hostKey, JSON.stringify(pairing));
  listeners.forEach((listener) => listener());
}

/** Does nothing if the pairing has been removed or replaced since `keys` were read. */
export function changePairing(keys: Keys, change: Partial<Pairing>): void {
  const now = pairingWith(keys.hostKey);
  if (now?.deviceKey === keys.deviceKey) savePairing({ ...now, ...change });
}

export function removePairing(hostKey: string): void {
  localStorage.removeItem(PAIRING + hostKey);
  listeners.forEach((listener) => listener());
}

function store(name: string, value: string): void {
  try {
    localStorage.setItem(name, value);
  } catch {
    throw new CallError('failed', t('noStorage'), t('noStorageHint'));
  }
}
