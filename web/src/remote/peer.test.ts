// The device against a host and a relay that the test plays, with the clock in its hand.

import { base64, base64urlnopad } from '@scure/base';
import Noise from 'noise-handshake';
import curve from 'noise-handshake/dh.js';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { decode, encode, Kind } from './frames';
import { type Ciphers, ciphersOf } from './noise';
import { pair } from './pair';
import { changePairing, pairingWith, removePairing } from './pairings';
import { Peer } from './peer';

vi.mock('../state/preferences', () => ({ usePreferences: { getState: () => ({ language: 'en' }) } }));
vi.mock('./current', () => ({ PAIRING: 'pairing.' }));

const utf8 = (text: string) => new TextEncoder().encode(text);
const HOST = curve.generateKeyPair();
const KEY = base64urlnopad.encode(HOST.publicKey);
const CARD = { name: 'studio', addresses: ['ws://lan/link'], relay: 'wss://relay/' };
const CODE = `pair?v=1&k=${KEY}&s=${'A'.repeat(22)}&e=100&n=studio&a=ws://lan/link&r=wss://relay/`;

type Manner = 'up' | 'down' | 'silent' | 'hostless' | 'impostor';
let far: { lan: Manner; relay: Manner; refusal?: string; protocol: number };
let sockets: Socket[];

class Socket {
  onopen?: () => void;
  onmessage?: (event: { data: string }) => void;
  onclose?: (event: { code: number }) => void;
  readonly place: 'lan' | 'relay';
  ciphers!: Ciphers;
  isClosed = false;

  constructor(readonly url: URL) {
    this.place = url.host as Socket['place'];
    sockets.push(this);
    this.soon(() => (far[this.place] === 'down' ? this.onclose?.({ code: 1006 }) : this.onopen?.()));
  }

  close() {
    this.isClosed = true;
  }

  send(text: string) {
    this.soon(() => this.answer(text));
  }

  say(data: string) {
    this.onmessage?.({ data });
  }

  control(message: object) {
    this.say(this.ciphers.seal(encode(Kind.control, 0, utf8(JSON.stringify(message)))));
  }

  private soon(act: () => void) {
    if (far[this.place] !== 'silent') setTimeout(act, 1);
  }

  private answer(text: string) {
    const manner = far[this.place];
    if (text.startsWith('{'))
      return this.say(
        JSON.stringify({ t: 'relay', status: manner === 'hostless' ? 'waiting' : 'peer-online' }),
      );
    if (manner === 'impostor') return this.say(base64.encode(new Uint8Array(48).fill(7)));
    if (!this.ciphers) {
      const noise = new Noise('IK', false, HOST);
      noise.initialise(utf8('flowsmith-link-1'));
      noise.recv(base64.decode(text));
      this.say(base64.encode(noise.send()));
      return void (this.ciphers = ciphersOf(noise));
    }
    const { kind } = decode(this.ciphers.open(text));
    if (kind === Kind.ping) this.say(this.ciphers.seal(encode(Kind.pong, 0)));
    if (kind !== Kind.control) return;
    const { refusal: why, protocol } = far;
    const welcome = { device: 'd1', rights: 'full', room: 'own', version: '9.0.0', protocol, card: CARD };
    this.control(why ? { t: 'refused', why } : { t: 'welcome', ...welcome });
  }
}

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const live = () => sockets.filter((it) => !it.isClosed);

async function pairing(code = CODE): Promise<string> {
  const outcome = pair(code).then(({ device }) => device, String);
  await pass(20_000);
  return outcome;
}

/** What a wire hears. */
async function dial(peer: Peer, ms = 20): Promise<string[]> {
  const heard: string[] = [];
  peer.dial({
    open: () => heard.push('open'),
    message: (it) => heard.push(it),
    close: (why) => heard.push(why ? `${why.reason}: ${why.message}` : 'closed'),
  });
  await pass(ms);
  return heard;
}

let peer: Peer;
let stored: Map<string, string>;

beforeEach(async () => {
  vi.useFakeTimers({ now: 0 });
  stored = new Map();
  vi.stubGlobal('localStorage', {
    getItem: (key: string) => stored.get(key) ?? null,
    setItem: stored.set.bind(stored),
    removeItem: stored.delete.bind(stored),
  });
  vi.stubGlobal('WebSocket', Socket);
  vi.stubGlobal('location', { protocol: 'http:' });
  vi.stubGlobal('document', { hidden: false });
  vi.stubGlobal('navigator', { userAgent: '' });
  [far, sockets] = [{ lan: 'up', relay: 'up', protocol: 1 }, []];
  expect(await pairing()).toBe('d1');
  sockets = [];
  peer = new Peer(KEY, () => {});
});
afterEach(() => void vi.useRealTimers());

const flipped = (frame: string) =>
  base64.encode(base64.decode(frame).map((byte, at) => (at === 5 ? byte ^ 1 : byte)));

test.each<[string, (b: string, c: string, a: string) => string[]]>([
  ['tampered', (b, c) => [flipped(b), b, c]],
  ['cut short', (b, c) => [b.slice(0, 8), b, c]],
  ['replayed', (b, _, a) => [a, b]],
  ['reordered', (b, c) => [c, b]],
  ['plain', (b) => [base64.encode(encode(Kind.last, 1, utf8('x'))), b]],
])('a %s frame ends the link, and nothing after it is read', async (_, meddle) => {
  far.lan = 'down';
  const heard = await dial(peer);
  const [socket] = live();
  const [a, b, c] = ['a', 'b', 'c'].map((it) => socket.ciphers.seal(encode(Kind.last, 1, utf8(it))));
  for (const frame of [a, ...meddle(b, c, a)]) socket.say(frame);
  expect(heard).toEqual([
    'open',
    'a',
    expect.stringMatching(/^unreachable: .* relay was changed on the way/),
  ]);
  expect(live()).toEqual([]);
});

test('unknown kinds, controls and channels are ignored', async () => {
  const heard = await dial(peer);
  const [socket] = live();
  socket.control({ t: 'later' });
  for (const [kind, channel, text] of [
    [99, 1, 'x'],
    [Kind.last, 7, 'y'],
    [Kind.last, 1, 'z'],
  ] as const)
    socket.say(socket.ciphers.seal(encode(kind, channel, utf8(text))));
  expect(heard).toEqual(['open', 'z']);
});

test('the relay waits its turn, gives way to the LAN, and keeps its place after a LAN that died young', async () => {
  far.lan = 'silent';
  const first = await dial(peer, 1490);
  expect(sockets.map((it) => it.url.href)).toEqual(['ws://lan/link']);
  await pass(30);
  expect(live().map((it) => it.url.href)).toEqual(['wss://relay/?room=own']);

  far.lan = 'up';
  await pass(60_100);
  expect([first, peer.route, live().length]).toEqual([['open', 'closed'], 'direct', 1]);

  const second = await dial(peer);
  far.lan = 'silent';
  await pass(20_000);
  expect(second).toEqual(['open', 'unreachable: Nothing answers at lan.']);
  await dial(peer, 1520);
  far.lan = 'up';
  await pass(290_000);
  peer.wake();
  await pass(20);
  expect(peer.route).toBe('relay');
  await pass(15_000);
  expect(peer.route).toBe('direct');
});

test('waking finds a dead socket sooner than the pulse', async () => {
  const heard = await dial(peer);
  far.lan = 'silent';
  peer.wake();
  await pass(4000);
  expect(heard).toHaveLength(2);
});

test('a revoked device dials no more, in any tab, until it pairs with a new key', async () => {
  const heard = await dial(peer);
  const old = pairingWith(KEY)!;
  live()[0].control({ t: 'refused', why: 'revoked' });
  const revoked = 'revoked: studio has revoked this device.';
  expect([heard, await dial(new Peer(KEY, () => {})), sockets.length]).toEqual([
    ['open', revoked],
    [revoked],
    1,
  ]);

  await pairing();
  changePairing(old, { refusal: 'revoked' });
  expect(await dial(peer)).toEqual(['open']);

  const last = pairingWith(KEY)!;
  removePairing(KEY);
  changePairing(last, { room: 'late' });
  peer.review();
  expect([live(), [...stored.keys()]]).toEqual([[], []]);
});

test('a pairing whose answer never came is tried again with the same key', async () => {
  removePairing(KEY);
  far.lan = far.relay = 'down';
  await pairing();
  const [tried] = stored.values();
  far.relay = 'up';
  await pairing();
  expect([pairingWith(KEY)?.deviceKey, stored.size]).toEqual([tried, 1]);
});

test('another protocol is named with both versions', async () => {
  far.protocol = 2;
  expect(await dial(peer)).toEqual([
    expect.stringMatching(/^refused: .*9\.0\.0 with protocol 2, .* protocol 1/),
  ]);
});

test.each<[Partial<typeof far>, string, string?]>([
  [{ refusal: 'used' }, 'has been used'],
  [{ refusal: 'expired' }, 'has expired'],
  [{ refusal: 'unknown' }, 'does not know this code'],
  [{ refusal: 'full' }, 'as many devices as it takes'],
  [{ lan: 'impostor', relay: 'down' }, 'Another host answers at lan'],
  [{ lan: 'silent', relay: 'hostless' }, 'does not wait for this code on the relay'],
  [{ lan: 'down', relay: 'hostless' }, 'has expired', CODE.replace('e=100', 'e=1')],
  [{}, 'no route that a browser can take', CODE.replace(/&a=.*/, '&x=me@studio&p=1')],
])('a failed pairing names its cause, and spares the earlier one: %j', async (manners, cause, code) => {
  const before = pairingWith(KEY);
  Object.assign(far, manners);
  expect(await pairing(code)).toContain(cause);
  expect([pairingWith(KEY), live()]).toEqual([before, []]);
});

test('a page that came over HTTPS skips plain addresses', async () => {
  vi.stubGlobal('location', { protocol: 'https:' });
  await dial(peer);
  expect(sockets.map((it) => it.place)).toEqual(['relay']);
  expect(await pairing(CODE.replace('wss:', 'ws:'))).toContain('came over HTTPS');
});
