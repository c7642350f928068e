// One link to a host, from the greeting to its end: the channels in it, and its pulse.

import type { LinkRoute, Rights } from '../protocol/generated';
import type { Wire, WireEvents } from '../protocol/link';
import { Channel } from './channel';
import type { Card } from './code';
import { Fault, Refusal } from './failures';
import { decode, decodeCredit, encode, Kind } from './frames';
import type { Tunnel } from './route';

export interface Greeting {
  name: string;
  /** Only while pairing. */
  secret?: string;
}

export interface Welcome {
  device: string;
  rights: Rights;
  room: string;
  version: string;
  protocol: number;
  card: Card;
}

export interface SessionEvents {
  /** First in answer to the greeting, then whenever it changes. */
  welcome: (welcome: Welcome) => void;
  /** Once, and not after `close`. */
  end: (why: Fault | Refusal) => void;
}

type Control = ({ t: 'welcome' } & Welcome) | { t: 'refused'; why: string };

const QUIET_MS = 10_000;
const PONG_MS = { usual: 10_000, onWaking: 4000 };

export class Session {
  readonly route: LinkRoute;
  private readonly channels = new Map<number, { channel: Channel; on: WireEvents }>();
  private lastChannel = 0;
  private timer?: ReturnType<typeof setTimeout>;
  private isOver = false;

  constructor(
    private readonly tunnel: Tunnel,
    greeting: Greeting,
    private readonly on: SessionEvents,
  ) {
    this.route = tunnel.kind;
    tunnel.onEnd = (fault) => this.end(fault);
    tunnel.onMessage = (plaintext) => {
      this.awaitQuiet();
      let tell;
      try {
        tell = this.read(plaintext);
      } catch {
        return this.end(new Fault('garbled', tunnel.url));
      }
      tell?.();
    };
    this.awaitQuiet();
    tunnel.send(
      encode(Kind.control, 0, new TextEncoder().encode(JSON.stringify({ t: 'greet', ...greeting }))),
    );
  }

  /** The wire can be used at once, so `on.open` is left to the caller. */
  open(on: WireEvents): Wire {
    const id = ++this.lastChannel;
    const channel = new Channel(id, this.tunnel.send);
    this.channels.set(id, { channel, on });
    this.tunnel.send(encode(Kind.open, id));
    return {
      send: (message) => void (this.channels.has(id) && channel.send(message)),
      close: () => void (this.channels.delete(id) && this.tunnel.send(encode(Kind.close, id))),
    };
  }

  /** After a sleep or a change of network, the socket is likely dead and not closed. */
  check(): void {
    if (!this.isOver) this.ping(PONG_MS.onWaking);
  }

  /** Gives the listeners of the channels that were open, who have not been told. */
  close(): WireEvents[] {
    this.isOver = true;
    clearTimeout(this.timer);
    this.tunnel.close();
    const listeners = [...this.channels.values()].map(({ on }) => on);
    this.channels.clear();
    return listeners;
  }

  private end(why: Fault | Refusal): void {
    if (this.isOver) return;
    this.isOver = true;
    // Whoever hears of the end first may close it, and tell the channels why.
    this.on.end(why);
    this.close().forEach((on) => on.close());
  }

  /** Gives what there is to tell, so that a listener's own error is not taken for a bad frame. */
  private read(plaintext: Uint8Array): (() => void) | void {
    const { kind, channel: id, payload } = decode(plaintext);
    if (kind === Kind.ping) return this.tunnel.send(encode(Kind.pong, 0));
    if (kind === Kind.control) {
      const control = JSON.parse(new TextDecoder().decode(payload)) as Control;
      if (control.t === 'welcome') return () => this.on.welcome(control);
      if (control.t === 'refused') return () => this.end(new Refusal(control.why));
    }
    const found = this.channels.get(id);
    if (!found) return;
    if (kind === Kind.credit) return found.channel.grant(decodeCredit(payload));
    if (kind === Kind.close && this.channels.delete(id)) return () => found.on.close();
    if (kind === Kind.part || kind === Kind.last) {
      const message = found.channel.take(payload, kind === Kind.last);
      if (message !== null) return () => found.on.message(message);
    }
  }

  private awaitQuiet(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.ping(PONG_MS.usual), QUIET_MS);
  }

  private ping(patience: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.end(new Fault('silent', this.tunnel.url)), patience);
    this.tunnel.send(encode(Kind.ping, 0));
  }
}
