// The bindings, and the limits that `vars` may change. Names and units are those of `flowsmith relay`.

import type { Census } from './census';
import type { Room } from './room';

const TIME = { ms: 1, s: 1000, m: 60_000 };
const SIZE = { '': 1, KiB: 1 << 10, MiB: 1 << 20 };
const COUNT = { '': 1 };

const VARIABLES = {
  RELAY_JOIN_TIMEOUT: ['10s', TIME],
  RELAY_CONTEST_TIMEOUT: ['3s', TIME],
  RELAY_SILENCE: ['30s', TIME],
  RELAY_RECOUNT: ['10m', TIME],
  RELAY_QUEUE: ['8MiB', SIZE],
  RELAY_SOCKET_RATE: ['16MiB', SIZE],
  RELAY_MAX_ROOMS: ['16384', COUNT],
} satisfies Record<string, [string, Record<string, number>]>;

type Variable = keyof typeof VARIABLES;

export interface Env extends Partial<Record<Variable, string | number>> {
  ROOMS: DurableObjectNamespace<Room>;
  CENSUS: DurableObjectNamespace<Census>;
  DIALS: RateLimit;
  APP?: Fetcher;
}

/** In milliseconds and bytes. */
export type Limits = Record<Variable, number>;

export class SettingError extends Error {}

export function readLimits(env: Env): Limits {
  const names = Object.keys(VARIABLES) as Variable[];
  return Object.fromEntries(names.map((name) => [name, read(env, name)])) as Limits;
}

function read(env: Env, name: Variable): number {
  const [preset, units] = VARIABLES[name];
  const text = String(env[name] ?? '').trim() || preset;
  const [, digits, unit] = /^(\d+)\s*([a-z]*)$/i.exec(text) ?? [];
  const factor = Object.entries(units).find(([known]) => known.toLowerCase() === unit?.toLowerCase())?.[1];
  if (!factor || !Number(digits)) {
    throw new SettingError(`${name} is "${text}". Give a value above zero, such as ${preset}.`);
  }
  return Number(digits) * factor;
}

export function censusOf(env: Env): DurableObjectStub<Census> {
  return env.CENSUS.getByName('census');
}
