// A running relay, as its peers see it.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import http, { type IncomingHttpHeaders } from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { type ClientOptions, WebSocket } from 'ws';
import { online, open, Peer, type Role, waiting } from './peer';
import { eventually, type Program, type Scratch } from './programs';

export interface Place {
  /** Such as `ws://127.0.0.1:4321`. */
  url: string;
  programs: Program[];
  /** Whether peers add `?room=` to the address. */
  namesRoom: boolean;
  /** How a peer comes to have this address. */
  from: (address: string) => ClientOptions;
  /** The file of the certificate to trust. */
  authority?: string;
}

/** With every kind of character that a room may have. */
export function newRoom(): string {
  return `${randomBytes(24).toString('base64url')}+/-_=`;
}

export class Relay {
  readonly #ca: Buffer | undefined;

  constructor(
    readonly scratch: Scratch,
    readonly place: Place,
  ) {
    this.#ca = place.authority ? readFileSync(place.authority) : undefined;
  }

  async dial(
    room: string,
    { path = '/', ...options }: ClientOptions & { path?: string } = {},
  ): Promise<Peer> {
    const query = this.place.namesRoom ? `?room=${encodeURIComponent(room)}` : '';
    const peer = new Peer(new WebSocket(this.place.url + path + query, { ca: this.#ca, ...options }));
    this.scratch.atEnd(() => peer.socket.terminate());
    await once(peer.socket, 'open');
    return peer;
  }

  async join(role: Role, room: string): Promise<Peer> {
    return (await this.dial(room)).send({ t: 'join', role, room });
  }

  /** A new room with a host and the client "1", who have been told of each other. */
  async pair(): Promise<{ room: string; host: Peer; client: Peer }> {
    const room = newRoom();
    const host = await (await this.join('host', room)).gets(waiting);
    return { room, host, client: await this.addClient(room, host, '1') };
  }

  async addClient(room: string, host: Peer, cid: string): Promise<Peer> {
    const client = await (await this.join('client', room)).gets(online);
    await host.gets(online, open(cid));
    return client;
  }

  async get(path: string): Promise<{ status?: number; headers: IncomingHttpHeaders; body: string }> {
    const url = this.place.url.replace('ws', 'http') + path;
    const request = (this.#ca ? https : http).get(url, { ca: this.#ca, agent: false });
    const [response] = (await once(request, 'response')) as [http.IncomingMessage];
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }

  /** Which of these texts are in its output, or in a file that it made. */
  written(...texts: string[]): string[] {
    const files = readdirSync(this.scratch.folder, { recursive: true, encoding: 'utf8' })
      .map((name) => join(this.scratch.folder, name))
      .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
    const contents = files.map((file) => file + readFileSync(file, 'latin1'));
    const all = [...this.place.programs.map((program) => program.output()), ...contents];
    return texts.filter((text) => all.some((it) => it.includes(text)));
  }

  async comesToHold(rooms: number, connections: number): Promise<void> {
    const body = JSON.stringify({ ok: true, rooms, connections });
    await eventually(async () => expect(await this.get('/healthz')).toMatchObject({ status: 200, body }));
  }
}
