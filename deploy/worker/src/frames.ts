// The frames that the relay reads and writes, and its close codes. What `d` holds is never looked at.

export const Close = {
  goingAway: 1001,
  tooBig: 1009,
  failed: 1011,
  overloaded: 1013,
  badFrame: 4400,
  noJoin: 4408,
  taken: 4409,
  byHost: 4410,
} as const;

export interface Join {
  role: 'host' | 'client';
  room: string;
}

export type FromHost = { t: 'data'; cid: string; d: string } | { t: 'close'; cid: string };

export type FromRelay =
  | FromHost
  | { t: 'open'; cid: string }
  | { t: 'relay'; status: 'waiting' | 'peer-online' | 'peer-offline' }
  | { t: 'relay'; status: 'error'; error: string };

const LONGEST_JOIN = 16 << 10;

export function isRoom(value: unknown): value is string {
  return typeof value === 'string' && /^[A-Za-z0-9+/=_-]{20,128}$/.test(value);
}

export function parseJoin(frame: unknown): Join | null {
  if (typeof frame !== 'string' || frame.length > LONGEST_JOIN) return null;
  const { t, role, room } = fields(frame);
  return t === 'join' && (role === 'host' || role === 'client') && isRoom(room) ? { role, room } : null;
}

export function parseEnvelope(frame: string): FromHost | null {
  const { t, cid, d } = fields(frame);
  if (typeof cid !== 'string') return null;
  if (t === 'data' && typeof d === 'string') return { t, cid, d };
  return t === 'close' ? { t, cid } : null;
}

function fields(frame: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(frame)) as Record<string, unknown>;
  } catch {
    return {};
  }
}
