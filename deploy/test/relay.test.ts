// What every relay does, seen from outside. Nothing here knows which one it is talking to.

import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { close, data, offline, online, open, type Peer, refusal, waiting } from './peer';
import { eventually, Scratch } from './programs';
import { newRoom, type Relay } from './relay';
import { PROXIES, start, TARGETS, worker } from './targets';

const MIB = 1 << 20;
const ALL = { ...TARGETS, 'Worker with no ?room=': worker({ namesRoom: false }) };

interface Envelope {
  t: string;
  cid: string;
  d: string;
}

/** As the hosts of both products do with a first frame that is no handshake. */
function turnStrangersAway(host: Peer, known: string): void {
  host.socket.on('message', (frame: Buffer) => {
    const { t, cid } = JSON.parse(frame.toString()) as Envelope;
    if (t === 'data' && cid !== known) host.send(close(cid));
  });
}

describe.each(Object.entries(ALL))('%s', (_, target) => {
  let relay: Relay;
  let scratch: Scratch;
  beforeAll(async () => {
    scratch = new Scratch();
    relay = await start(target, {}, scratch);
  });
  afterAll(() => scratch.end());

  test('passes a client’s frames bare and the host’s in envelopes, within the room', async () => {
    const { room, host, client: first } = await relay.pair();
    const second = await relay.addClient(room, host, '2');
    const elsewhere = await relay.pair();
    const texts = [
      '',
      'a+/=',
      '"\\\n\0 中文 🙂\u2028',
      '\ufeffx',
      JSON.stringify({ t: 'join', role: 'host', room }),
    ];
    second.send(...texts);
    await host.gets(...texts.map((text) => data('2', text)));
    host.send(...texts.map((text) => data('1', text)), data('2', 'for the second'));
    await first.gets(...texts);
    await second.gets('for the second');
    elsewhere.host.send(data('1', 'its first'));
    await elsewhere.client.gets('its first');
  });

  test('drops a bad envelope and keeps the host', async () => {
    const { host, client } = await relay.pair();
    host.send(
      '',
      'junk',
      'null',
      '[]',
      '["data","1","x"]',
      '{"t":"data"',
      open('1'),
      data('9', 'x'),
      close('9'),
    );
    host.send({ t: 'data', cid: 1, d: 'x' }, { t: 'data', cid: '1', d: 7 }, { t: 'data', cid: '1' });
    host.send(data('01', 'x'), data('+1', 'x'), { ...data('1', 'good'), extra: true });
    await client.gets('good');
  });

  test('answers myFlowForge’s heartbeat itself', async () => {
    const { host, client } = await relay.pair();
    await host.send('relay-ping').gets('relay-pong');
    await client.send('relay-ping', 'next').gets('relay-pong');
    await host.gets(data('1', 'next'));
  });

  test('tells each side who comes and goes, and uses no cid twice', async () => {
    const { room, host, client: first } = await relay.pair();
    const second = await relay.addClient(room, host, '2');
    second.send('last words').socket.close(1000);
    await host.gets(data('2', 'last words'), close('2'));
    await second.ends(1000);
    first.socket.terminate();
    await host.gets(close('1'), offline);
    const third = await relay.addClient(room, host, '3');
    host.send(data('3', 'goodbye'), close('3'), data('3', 'too late'));
    await third.ends(4410, 'goodbye');
    await host.gets(offline);
    await relay.addClient(room, host, '4');
  });

  test('keeps clients for a late host, and for the one after it', async () => {
    const room = newRoom();
    const first = await (await relay.join('client', room)).gets(waiting);
    const second = await (await relay.join('client', room)).gets(waiting);
    for (const word of ['late', 'later']) {
      const host = await (await relay.join('host', room)).gets(online, open('1'), open('2'));
      host.send(data('2', word));
      await second.gets(online, word);
      host.socket.terminate();
      await second.gets(offline);
      await first.gets(online, offline);
    }
  });

  test('takes frames that follow the join at once, at any path', async () => {
    const { room, host } = await relay.pair();
    const client = await relay.dial(room, { path: '/some/path' });
    client.send({ t: 'join', role: 'client', room, extra: 1 }, 'one', 'two');
    await host.gets(online, open('2'), data('2', 'one'), data('2', 'two'));
  });

  test('closes with 4400 on a bad join or a binary frame', async () => {
    const good = { t: 'join', role: 'client', room: newRoom() };
    const rooms = ['a'.repeat(19), 'a'.repeat(129), `${'a'.repeat(20)}\n`, '房'.repeat(20), 1e21, null];
    const bad = [
      ...['', 'hello', 'null', Buffer.from(JSON.stringify(good)), Object.values(good)],
      ...[{ t: 'Join' }, { role: 'HOST' }, { role: null }, { pad: 'x'.repeat(17_000) }].map((it) => ({
        ...good,
        ...it,
      })),
      ...rooms.map((room) => ({ ...good, room })),
    ];
    for (const frame of bad) {
      expect(await (await relay.dial(good.room)).send(frame).closed, JSON.stringify(frame)).toBe(4400);
    }
    for (const length of [20, 128]) await (await relay.join('client', 'a'.repeat(length))).gets(waiting);
    const { host, client } = await relay.pair();
    await client.send(Buffer.from('x')).ends(4400);
    await host.gets(close('1'), offline);
  });

  test('refuses a fifth client and a second host with 4409, while those inside answer', async () => {
    const { room, host, client } = await relay.pair();
    for (const cid of ['2', '3', '4']) await relay.addClient(room, host, cid);
    await (await relay.join('client', room)).ends(4409, refusal);
    turnStrangersAway(host, '1');
    const rivals = await Promise.all([1, 2, 3].map(() => relay.join('host', room)));
    for (const rival of rivals) await rival.ends(4409, refusal);
    host.send(data('1', 'still here'));
    await client.gets('still here');
  });

  test('keeps the order of four clients’ frames, both ways, under load', async () => {
    const { room, host, client } = await relay.pair();
    const clients = [client];
    for (const cid of ['2', '3', '4']) clients.push(await relay.addClient(room, host, cid));
    // A client's envelope, sent back, is an echo.
    host.socket.on('message', (frame: Buffer) => host.send(frame.toString()));
    await Promise.all(
      clients.map(async (client, who) => {
        const sent = Array.from({ length: 250 }, (_, n) => `${who} ${n} `.padEnd(n % 50 ? 0 : 44_000, 'x'));
        client.send(...sent);
        const got = [];
        while (got.length < sent.length) got.push(await client.next());
        expect(got).toEqual(sent);
      }),
    );
  });

  test('passes a frame of 32 MiB, and closes with 1009 on a longer one', async () => {
    const { host, client } = await relay.pair();
    // With its envelope, it is exactly at the limit.
    const big = 'x'.repeat(32 * MIB - JSON.stringify(data('1', '')).length);
    client.send(big);
    expect((JSON.parse(await host.next()) as Envelope).d === big).toBe(true);
    await client.announce(32 * MIB + 1).ends(1009);
    await host.gets(close('1'), offline);
  });

  test('writes down no room and no frame', async () => {
    const { room, host, client } = await relay.pair();
    client.send('a private frame').socket.terminate();
    await host.gets(data('1', 'a private frame'), close('1'), offline);
    expect((await relay.get(`/?room=${room}`)).status).toBe(404);
    expect(relay.written(room.slice(0, 32), 'a private frame')).toEqual([]);
  });

  test('counts in /healthz, and bounds rooms, addresses and slow readers', async () => {
    const relay = await start(target, {
      RELAY_MAX_ROOMS: '1',
      RELAY_ADDRESS_JOINS: '3',
      RELAY_QUEUE: '256KiB',
      RELAY_STALL_TIMEOUT: '200ms',
    });
    await relay.comesToHold(0, 0);
    const { room, host, client } = await relay.pair();
    await relay.comesToHold(1, 2);
    await (await relay.join('host', newRoom())).ends(1013, refusal);

    // What a peer claims of its address changes nothing.
    let claim = 0;
    await eventually(async () => {
      const options = relay.place.from('127.0.0.2');
      const headers = { ...options.headers, 'x-forwarded-for': `192.0.2.${++claim % 256}` };
      const dialled = relay.dial(newRoom(), { ...options, headers });
      await expect(dialled.then(({ socket }) => socket.terminate())).rejects.toThrow('429');
    });
    await relay.dial(room, relay.place.from('127.0.0.3'));

    client.freeze();
    const numbered = (n: number) => `${n} `.padEnd(MIB / 8, 'x');
    for (let n = 0; host.frames.length === 0; n++) {
      host.send(data('1', numbered(n))).socket.ping();
      await once(host.socket, 'pong');
    }
    await host.gets(close('1'), offline);
    client.socket.resume();
    // A reader that stalls may be cut off before it can be told why. What it did get has no gap.
    expect([1013, 1006]).toContain(await client.closed);
    expect(client.frames.findIndex((frame, n) => frame !== numbered(n))).toBe(-1);

    host.socket.close();
    await relay.comesToHold(0, 0);
    await (await relay.join('host', newRoom())).gets(waiting);
  });

  test('gives the seat of a dead peer to a newcomer', async () => {
    const relay = await start(target, { RELAY_CONTEST_TIMEOUT: '100ms', RELAY_SILENCE: '100ms' });
    const { room, host: dead, client } = await relay.pair();
    dead.freeze();
    const host = await (await relay.join('host', room)).gets(online, open('1'));
    await client.gets(offline, online);
    client.freeze();
    for (let n = 0; n < 3; n++) (await (await relay.join('client', room)).gets(online)).freeze();
    const newcomer = await eventually(async () => (await relay.join('client', room)).gets(online));
    newcomer.send('hello');
    await eventually(() => expect(host.frames.at(-1)).toContain('"hello"'));
    expect(host.frames.map((frame) => JSON.parse(frame) as unknown)).toContainEqual(close('1'));
  });

  test('closes with 4408 when no join comes', async () => {
    const relay = await start(target, { RELAY_JOIN_TIMEOUT: '100ms' });
    // The limit is also that of the request, which a busy machine may miss.
    await (await eventually(() => relay.dial(newRoom()))).ends(4408);
  });
});

test.each(Object.entries(PROXIES))('%s writes down no room when the relay is down', async (_, target) => {
  const [relay, room] = [await start(target), newRoom()];
  await relay.place.programs[0]?.kill();
  await expect(relay.dial(room)).rejects.toThrow('502');
  expect((await relay.get('/healthz')).status).toBe(502);
  expect(relay.written(room.slice(0, 32))).toEqual([]);
});
