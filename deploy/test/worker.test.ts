// What only the Worker has: hibernation, a census, its own settings and its way to serve the app.

import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { networkOf } from '../worker/src/rate';
import { close, data, offline, online, open, refusal } from './peer';
import { FLOWSMITH, PAGES } from './programs';
import { newRoom } from './relay';
import { ownScratch, rust, start, worker, wrangler } from './targets';

test.each([true, false])(
  'a room survives hibernation between any two frames, with ?room= %s',
  async (namesRoom) => {
    const relay = await start(worker({ isEvictable: true, namesRoom }));
    const evict = async () => Number((await relay.get('/hibernate')).body);
    let built = 0;
    /** Also proves that the step before it ran in a new object. */
    const hibernate = async () => expect(await evict()).toBe(++built);

    const { room, host, client: first } = await relay.pair();
    await hibernate();
    const second = await relay.addClient(room, host, '2');
    await hibernate();
    first.send('up');
    await host.gets(data('1', 'up'));
    await hibernate();
    host.send(data('2', 'down'));
    await second.gets('down');
    await hibernate();
    await host.send('relay-ping').gets('relay-pong');
    expect(await evict(), 'a heartbeat wakes nothing').toBe(built);
    second.socket.close();
    await host.gets(close('2'));
    await hibernate();
    host.socket.terminate();
    await first.gets(offline);
    await hibernate();
    const next = await (await relay.join('host', room)).gets(online, open('1'));
    await hibernate();
    await relay.addClient(room, next, '3');
    await hibernate();
    const rival = await relay.join('host', room);
    await next.gets(open('4'), data('4', 'knock'));
    await next.send(close('4')).gets(close('4'));
    await rival.ends(4409, refusal);
    await hibernate();
    await relay.comesToHold(1, 3);
  },
);

test('the census forgets the rooms that a restart has emptied', async () => {
  const scratch = ownScratch();
  const before = await start(worker(), { RELAY_RECOUNT: '1ms' }, scratch);
  await before.pair();
  await before.comesToHold(1, 2);
  await before.place.programs[0]?.kill();
  const after = await start(worker(), { RELAY_RECOUNT: '1ms', RELAY_MAX_ROOMS: '1' }, scratch);
  await after.pair();
  await after.comesToHold(1, 2);
});

test('a room refuses another room’s join, a crowd at its door and a flood', async () => {
  const relay = await start(worker(), { RELAY_SOCKET_RATE: ' 1 kib ' });
  const { room, host, client } = await relay.pair();
  await (await relay.dial(room)).send({ t: 'join', role: 'client', room: newRoom() }).ends(4400);
  await Promise.all(Array.from({ length: 32 }, () => relay.dial(room)));
  await expect(relay.dial(room)).rejects.toThrow('429');
  const big = 'x'.repeat(1 << 20);
  await client.send(big, 'more').ends(1013);
  await host.gets(data('1', big), close('1'), offline);
});

test('an IPv6 /64 counts as one address', () => {
  const addresses = [
    '2001:db8::1',
    '2001:db8:0:0:a:b:c:d',
    '2001:db8:0:1::',
    '2001::5:6:7:8:9',
    '::1',
    '192.0.2.1',
  ];
  expect(addresses.map(networkOf).join(' ')).toBe(
    '2001:db8:0:0 2001:db8:0:0 2001:db8:0:1 2001:0:0:5 0:0:0:0 192.0.2.1',
  );
});

test('a bad setting is named', async () => {
  const relay = await start(worker(), { RELAY_QUEUE: '8s' });
  const { status, body } = await relay.get('/healthz');
  expect([status, JSON.parse(body)]).toEqual([
    500,
    { ok: false, error: 'RELAY_QUEUE is "8s". Give a value above zero, such as 8MiB.' },
  ]);
});

test('the second configuration adds the app, served as `flowsmith relay --app` serves it', async () => {
  const file = 'wrangler.app.jsonc';
  expect({ ...wrangler(file), assets: undefined }).toEqual(wrangler('wrangler.jsonc'));
  const scratch = ownScratch();
  execFileSync(FLOWSMITH, ['app', 'export', 'app'], { cwd: scratch.folder, env: PAGES, stdio: 'pipe' });
  const [relay, model] = await Promise.all([start(worker({ file }), {}, scratch), start(rust('--app'))]);
  const page = await relay.get('/');
  expect(page.body).toContain('data-page="phone"');
  const script = /src="\.?(\/assets\/[^"]+)"/.exec(page.body)?.[1] ?? 'no script';
  for (const path of ['/', script]) {
    const [ours, theirs] = [await relay.get(path), await model.get(path)];
    const policy = Object.entries(theirs.headers).filter(([name]) => /policy|options|cache/.test(name));
    expect(ours).toMatchObject({ status: 200, headers: Object.fromEntries(policy) });
  }
  expect((await relay.get('/assets/none.js')).status).toBe(404);
  await relay.pair();
});
