// Finds the best route that works: every direct address at once, and the relay if they fail or dawdle.

import { type Card, isSocketUrl } from './code';
import { NoRoute } from './failures';
import type { Keys } from './noise';
import { dig, type Route, type Tunnel } from './route';

const HEAD_START_MS = 1500;

/** A browser lets a page that came over HTTPS dial no `ws://`. */
function canDial(url: string): boolean {
  return isSocketUrl(url) && (location.protocol !== 'https:' || new URL(url).protocol === 'wss:');
}

/** Fails with `NoRoute`, or with an `AggregateError` of each route's fault. */
export async function race(card: Card, room: string, keys: Keys, signal: AbortSignal): Promise<Tunnel> {
  const direct = card.addresses.filter(canDial);
  const relay = card.relay && canDial(card.relay) ? card.relay : null;
  if (direct.length === 0 && !relay) throw new NoRoute(card.addresses.length > 0 || card.relay !== null);

  const over = new AbortController();
  const stop = () => over.abort();
  signal.addEventListener('abort', stop);
  const take = (route: Route) => dig(route, keys, over.signal);
  const tries = direct.map((url) => take({ url }));
  let timer: ReturnType<typeof setTimeout> | undefined;
  if (relay) {
    const turn = new Promise((resolve) => {
      timer = setTimeout(resolve, HEAD_START_MS);
      Promise.any(tries).catch(resolve);
    });
    tries.push(turn.then(() => take({ url: relay, room })));
  }
  let winner: Tunnel | undefined;
  try {
    return (winner = await Promise.any(tries));
  } finally {
    stop();
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
    for (const it of tries) it.then((tunnel) => tunnel === winner || tunnel.close()).catch(() => {});
  }
}
