// Counts rooms and connections, for /healthz and the limit on rooms. It hears of joins and leaves, never of frames,
// and knows a room only by its object's id, which does not give the room's name away.

import { DurableObject } from 'cloudflare:workers';
import { type Env, readLimits } from './env';

/** The prefix is the format's version. */
const KEY = 'v1:';
const MOST_RECOUNTS = 100;

interface Entry {
  connections: number;
  at: number;
}

export class Census extends DurableObject<Env> {
  readonly #limits = readLimits(this.env);
  readonly #rooms = new Map(this.ctx.storage.kv.list<Entry>({ prefix: KEY }));
  #recounting: Promise<unknown> | undefined;

  record(id: string, connections: number): void {
    const key = KEY + id;
    if (connections === 0) {
      this.#rooms.delete(key);
      this.ctx.storage.kv.delete(key);
    } else {
      const entry = { connections, at: Date.now() };
      this.#rooms.set(key, entry);
      this.ctx.storage.kv.put(key, entry);
    }
  }

  async hasSpace(): Promise<boolean> {
    if (this.#rooms.size >= this.#limits.RELAY_MAX_ROOMS) await this.#recount();
    return this.#rooms.size < this.#limits.RELAY_MAX_ROOMS;
  }

  async totals(): Promise<{ rooms: number; connections: number }> {
    await this.#recount();
    const connections = [...this.#rooms.values()].reduce((sum, entry) => sum + entry.connections, 0);
    return { rooms: this.#rooms.size, connections };
  }

  /** A deployment ends sockets without a word to their rooms, so old entries are asked again, the oldest first. */
  #recount(): Promise<unknown> {
    this.#recounting ??= Promise.allSettled(
      [...this.#rooms]
        .filter(([, { at }]) => Date.now() - at >= this.#limits.RELAY_RECOUNT)
        .sort(([, one], [, other]) => one.at - other.at)
        .slice(0, MOST_RECOUNTS)
        .map(async ([key, entry]) => {
          const id = key.slice(KEY.length);
          const connections = await this.env.ROOMS.get(this.env.ROOMS.idFromString(id)).count();
          if (this.#rooms.get(key) === entry) this.record(id, connections);
        }),
    ).finally(() => (this.#recounting = undefined));
    return this.#recounting;
  }
}
