// One room: a host, up to four clients, and the frames between them. It stores nothing, and keeps no timer
// once everyone has joined, so it hibernates whenever no frame flows.

import { DurableObject } from 'cloudflare:workers';
import { censusOf, type Env, readLimits } from './env';
import { Close, parseEnvelope, parseJoin } from './frames';
import { Allowance } from './rate';
import { seat, seatOf, Seats } from './seats';
import { close, closeFor, send, tell } from './socket';

const MOST_CLIENTS = 4;
const MOST_OUTSIDE = 32;

export class Room extends DurableObject<Env> {
  readonly #limits = readLimits(this.env);
  readonly #allowances = new WeakMap<WebSocket, Allowance>();
  readonly #joinTimers = new Map<WebSocket, number>();
  #contest: { host: WebSocket; end: () => void; ended: Promise<void> } | undefined;
  #reported = Promise.resolve();

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    // The heartbeat of myFlowForge's hosts, which the runtime answers without waking the room.
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair('relay-ping', 'relay-pong'));
  }

  override async fetch(request: Request): Promise<Response> {
    const isAdmitted = this.count() > 0 || (await this.#hasSpace());
    if (this.#seats().outside >= MOST_OUTSIDE) {
      return new Response('Too many connections wait to join this room.\n', { status: 429 });
    }
    const { 0: theirs, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket);
    seat(socket, { is: 'arriving', room: new URL(request.url).searchParams.get('room') ?? '', isAdmitted });
    const late = () => this.#drop(socket, Close.noJoin, 'no join');
    this.#joinTimers.set(socket, setTimeout(late, this.#limits.RELAY_JOIN_TIMEOUT));
    return new Response(null, { status: 101, webSocket: theirs });
  }

  /** How many have joined. */
  count(): number {
    return this.#seats().size;
  }

  // Nothing is awaited on a frame's way through, which keeps frames in order.
  override webSocketMessage(socket: WebSocket, frame: string | ArrayBuffer): void | Promise<void> {
    const taken = seatOf(socket);
    if (taken.is === 'gone') return;
    if (typeof frame !== 'string') return this.#drop(socket, Close.badFrame, 'binary frame');
    if (!this.#allowance(socket).spend(frame.length, Date.now())) {
      return this.#drop(socket, Close.overloaded, 'too fast');
    }
    switch (taken.is) {
      case 'arriving':
        return this.#join(socket, frame, taken.room, taken.isAdmitted);
      case 'host':
        return this.#fromHost(socket, frame);
      case 'client':
        seat(socket, { ...taken, heardAt: Date.now() });
        return this.#fromClient(socket, taken.cid, frame);
      case 'contender':
        // It knows no cid yet, so this names no one.
        return;
    }
  }

  override webSocketClose(socket: WebSocket): void {
    this.#drop(socket, 1000, '');
  }

  override webSocketError(socket: WebSocket, error: unknown): void {
    this.#drop(socket, ...closeFor(error));
  }

  #join(socket: WebSocket, frame: string, room: string, isAdmitted: boolean): void | Promise<void> {
    this.#stopJoinTimer(socket);
    const join = parseJoin(frame);
    if (!join) return this.#drop(socket, Close.badFrame, 'bad join');
    if (join.room !== room) return this.#drop(socket, Close.badFrame, 'the address names another room');
    if (!isAdmitted && this.count() === 0) return this.#refuse(socket, Close.overloaded, 'the relay is full');
    return join.role === 'host' ? this.#joinHost(socket) : this.#joinClient(socket);
  }

  async #joinHost(socket: WebSocket): Promise<void> {
    const holder = this.#seats().host;
    if (holder) {
      seat(socket, { is: 'contender' });
      await (this.#contest?.ended ?? this.#knock(holder));
      if (seatOf(socket).is === 'gone') return;
    }
    const { host, clients, lastCid } = this.#seats();
    if (host) return this.#refuse(socket, Close.taken, 'the room has a host');
    seat(socket, { is: 'host', lastCid });
    for (const client of clients) tell(client.socket, { t: 'relay', status: 'peer-online' });
    tell(socket, { t: 'relay', status: clients.length > 0 ? 'peer-online' : 'waiting' });
    for (const { cid } of clients) tell(socket, { t: 'open', cid });
    this.#report();
  }

  /**
   * Evicts a host that is gone. A Worker cannot send a ping, so it poses as a client whose handshake is unreadable,
   * which the hosts of both products answer with a close.
   */
  #knock(host: WebSocket): Promise<void> {
    const cid = String(this.#seats().takeCid());
    const { promise: ended, resolve } = Promise.withResolvers<void>();
    const evict = () => this.#drop(host, Close.goingAway, 'no answer');
    const timer = setTimeout(evict, this.#limits.RELAY_CONTEST_TIMEOUT);
    const end = () => {
      this.#contest = undefined;
      clearTimeout(timer);
      tell(host, { t: 'close', cid });
      resolve();
    };
    this.#contest = { host, end, ended };
    tell(host, { t: 'open', cid });
    tell(host, { t: 'data', cid, d: 'knock' });
    return ended;
  }

  #joinClient(socket: WebSocket): void {
    const { clients, host } = this.#seats();
    if (host && this.#isBehind(host))
      return this.#refuse(socket, Close.overloaded, 'the host reads too slowly');
    if (clients.length >= MOST_CLIENTS) {
      // Any frame to a client would break its link, so it is judged by when it last spoke.
      const quietest = clients.reduce((one, other) => (other.heardAt < one.heardAt ? other : one));
      if (Date.now() - quietest.heardAt < this.#limits.RELAY_SILENCE) {
        return this.#refuse(socket, Close.taken, 'the room is full');
      }
      this.#drop(quietest.socket, Close.goingAway, 'silent in a full room');
    }
    const lastCid = this.#seats().takeCid();
    const cid = String(lastCid);
    seat(socket, { is: 'client', cid, lastCid, heardAt: Date.now() });
    tell(socket, { t: 'relay', status: host ? 'peer-online' : 'waiting' });
    if (host) {
      tell(host, { t: 'relay', status: 'peer-online' });
      tell(host, { t: 'open', cid });
    }
    this.#report();
  }

  #fromHost(host: WebSocket, frame: string): void {
    if (this.#contest?.host === host) this.#contest.end();
    const envelope = parseEnvelope(frame);
    const client = envelope && this.#seats().clients.find(({ cid }) => cid === envelope.cid)?.socket;
    if (!envelope || !client) return;
    if (envelope.t === 'close') this.#drop(client, Close.byHost, 'closed by host');
    else if (this.#isBehind(client)) this.#drop(client, Close.overloaded, 'reads too slowly');
    else send(client, envelope.d);
  }

  #fromClient(client: WebSocket, cid: string, d: string): void {
    const { host } = this.#seats();
    if (!host) return;
    // The sender goes, as the host's socket carries the other clients too.
    if (this.#isBehind(host)) this.#drop(client, Close.overloaded, 'the host reads too slowly');
    else tell(host, { t: 'data', cid, d });
  }

  #refuse(socket: WebSocket, code: number, error: string): void {
    tell(socket, { t: 'relay', status: 'error', error });
    this.#drop(socket, code, error);
  }

  /** The one way out of the room. */
  #drop(socket: WebSocket, code: number, reason: string): void {
    const taken = seatOf(socket);
    seat(socket, { is: 'gone' });
    this.#stopJoinTimer(socket);
    close(socket, code, reason);
    if (taken.is !== 'host' && taken.is !== 'client') return;
    const { host, clients } = this.#seats();
    if (taken.is === 'host') {
      this.#contest?.end();
      for (const client of clients) tell(client.socket, { t: 'relay', status: 'peer-offline' });
    } else if (host) {
      if (code !== Close.byHost) tell(host, { t: 'close', cid: taken.cid });
      if (clients.length === 0) tell(host, { t: 'relay', status: 'peer-offline' });
    }
    this.#report();
  }

  #seats(): Seats {
    return new Seats(this.ctx.getWebSockets());
  }

  #isBehind(reader: WebSocket): boolean {
    return reader.bufferedAmount > this.#limits.RELAY_QUEUE;
  }

  #allowance(socket: WebSocket): Allowance {
    const allowance = this.#allowances.get(socket) ?? new Allowance(this.#limits.RELAY_SOCKET_RATE);
    this.#allowances.set(socket, allowance);
    return allowance;
  }

  #stopJoinTimer(socket: WebSocket): void {
    clearTimeout(this.#joinTimers.get(socket) ?? null);
    this.#joinTimers.delete(socket);
  }

  /** Rooms go on when the census fails. */
  #hasSpace(): Promise<boolean> {
    return censusOf(this.env)
      .hasSpace()
      .catch(() => true);
  }

  /** One report at a time, so that the last is the truth. A lost one is mended by a recount or the next report. */
  #report(): void {
    const report = () => censusOf(this.env).record(this.ctx.id.toString(), this.count());
    this.#reported = this.#reported.then(report).catch(() => undefined);
    this.ctx.waitUntil(this.#reported);
  }
}
