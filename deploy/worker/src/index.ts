// The relay as a Cloudflare Worker: sends each WebSocket to the Durable Object of its room.

import { serveApp } from './app';
import { censusOf, type Env, readLimits, SettingError } from './env';
import { isRoom } from './frames';
import { dialRoom, lobby } from './lobby';
import { networkOf } from './rate';

export { Census } from './census';
export { Room } from './room';

async function route(request: Request, env: Env): Promise<Response> {
  const limits = readLimits(env);
  const url = new URL(request.url);
  const isHealth = url.pathname === '/healthz';
  if (!isHealth && request.headers.get('upgrade')?.toLowerCase() !== 'websocket') {
    return env.APP ? serveApp(env.APP, request) : new Response('This is a relay.\n', { status: 404 });
  }
  // Cloudflare sets the header itself. Under a bare workerd there is none, and no limit.
  const address = request.headers.get('cf-connecting-ip');
  if (address && !(await env.DIALS.limit({ key: networkOf(address) })).success) {
    return new Response('Too many connections from this address.\n', { status: 429 });
  }
  if (isHealth) {
    const { rooms, connections } = await censusOf(env).totals();
    return Response.json({ ok: true, rooms, connections }, { headers: { 'cache-control': 'no-store' } });
  }
  const room = url.searchParams.get('room');
  return isRoom(room) ? dialRoom(env, room) : lobby(env, limits);
}

export default {
  async fetch(request, env) {
    try {
      return await route(request, env);
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      return Response.json({ ok: false, error: error.message }, { status: 500 });
    }
  },
} satisfies ExportedHandler<Env>;
