// Takes one route as far as the end of the handshake: a WebSocket to the host, or to its room on a relay.

import type { LinkRoute } from '../protocol/generated';
import { Fault } from './failures';
import { type Ciphers, handshake, type Keys } from './noise';

export interface Route {
  url: string;
  /** On a relay. */
  room?: string;
}

/** Carries the plaintext of Noise messages. The first frame that fails to decrypt is its last. */
export interface Tunnel {
  kind: LinkRoute;
  url: string;
  send: (plaintext: Uint8Array) => void;
  /** `onEnd` does not hear of it. */
  close: () => void;
  onMessage: (plaintext: Uint8Array) => void;
  onEnd: (fault: Fault) => void;
}

const PATIENCE_MS = { direct: 5000, relay: 10_000, forHost: 5000 };
const CLOSED_BY_HOST = 4410;
const MAX_RELAY_WORDS = 200;

/** `signal` gives up the attempt, and means nothing once there is a tunnel. */
export function dig({ url, room }: Route, keys: Keys, signal: AbortSignal): Promise<Tunnel> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const address = new URL(url);
    if (room) address.searchParams.set('room', room);
    const kind = room ? 'relay' : 'direct';
    const socket = new WebSocket(address);
    let timer: ReturnType<typeof setTimeout> | undefined;
    let finish: ((reply: string) => Ciphers) | undefined;
    let dug: { tunnel: Tunnel; ciphers: Ciphers } | undefined;

    const settle = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    };
    const close = () => {
      settle();
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    };
    const fail = (why: Fault['kind'], words?: string) => {
      close();
      (dug?.tunnel.onEnd ?? reject)(new Fault(why, url, words));
    };
    const giveUp = () => fail('silent');
    const allow = (ms: number, why: Fault['kind']) => {
      clearTimeout(timer);
      timer = setTimeout(() => fail(why), ms);
    };
    const begin = () => {
      try {
        const started = handshake(keys);
        finish = started.finish;
        socket.send(started.first);
      } catch {
        // No host can hold a key of low order.
        fail('otherKey');
      }
    };

    const hearRelay = (text: string) => {
      const { status, error } = JSON.parse(text) as Record<string, unknown>;
      if (status === 'error') fail('relayRefused', String(error).slice(0, MAX_RELAY_WORDS));
      else if (status === 'peer-offline') fail('absent');
      else if (status === 'waiting' && !finish) allow(PATIENCE_MS.forHost, 'absent');
      // A host that has joined anew knows nothing of this handshake.
      else if (status === 'peer-online' && finish) fail('silent');
      else if (status === 'peer-online') {
        allow(PATIENCE_MS.relay, 'silent');
        begin();
      }
    };
    /** Gives what is for the tunnel's reader, and throws on anything out of place. */
    const hear = (data: unknown): Uint8Array | void => {
      if (typeof data !== 'string') throw new TypeError('not text');
      if (room && data.startsWith('{')) return hearRelay(data);
      if (dug) return dug.ciphers.open(data);
      if (!finish) throw new TypeError('before the handshake');
      const ciphers = finish(data);
      const send = (plaintext: Uint8Array) => socket.send(ciphers.seal(plaintext));
      dug = { ciphers, tunnel: { kind, url, send, close, onMessage: () => {}, onEnd: () => {} } };
      settle();
      resolve(dug.tunnel);
    };

    signal.addEventListener('abort', giveUp);
    allow(PATIENCE_MS[kind], 'silent');
    socket.onopen = () => (room ? socket.send(JSON.stringify({ t: 'join', role: 'client', room })) : begin());
    socket.onclose = ({ code }) => fail(code === CLOSED_BY_HOST && finish && !dug ? 'otherKey' : 'silent');
    socket.onmessage = ({ data }) => {
      let plaintext;
      try {
        plaintext = hear(data);
      } catch {
        return fail(dug ? 'garbled' : 'otherKey');
      }
      if (plaintext) dug?.tunnel.onMessage(plaintext);
    };
  });
}
