// Keeps a phone on the best route to one host. A link that ends or moves closes its wires, and whoever dials again
// goes on from snapshots, cursors and command ids.

import { type LinkRoute, VERSION } from '../protocol/generated';
import { CallError, type Wire, type WireEvents } from '../protocol/link';
import { deviceName } from './deviceName';
import { inWords, Refusal } from './failures';
import { t } from './messages';
import { changePairing, factsOf, nameOf, type Pairing, pairingWith } from './pairings';
import { race } from './race';
import { Session, type Welcome } from './session';

const PROBE_MS = 60_000;
/** A direct link that dies younger than this is not moved to for a while. */
const YOUNG_MS = 60_000;
const SHUN_MS = 300_000;

interface Caller {
  on: WireEvents;
  wire?: Wire;
}

export class Peer {
  private current: { session: Session; deviceKey: string; since: number } | null = null;
  /** The race or the probe that is under way. */
  private attempt: AbortController | null = null;
  private readonly waiting = new Set<Caller>();
  private probeTimer?: ReturnType<typeof setInterval>;
  private shunnedUntil = 0;

  /** `moved` hears of each change of `route`. */
  constructor(
    private readonly hostKey: string,
    private readonly moved: () => void,
  ) {}

  get route(): LinkRoute | null {
    return this.current?.session.route ?? null;
  }

  dial(on: WireEvents): Wire {
    const caller: Caller = { on };
    this.waiting.add(caller);
    queueMicrotask(() => this.serve());
    return {
      send: (message) => caller.wire?.send(message),
      close: () => {
        this.waiting.delete(caller);
        caller.wire?.close();
      },
    };
  }

  /** The page has come into view, or the network has changed. What was under way may never answer. */
  wake(): void {
    this.giveUp();
    this.current?.session.check();
    this.probe();
    this.serve();
  }

  /** Ends a link whose pairing is gone, replaced or refused, as another tab may have found. */
  review(): void {
    const pairing = pairingWith(this.hostKey);
    if (!this.current || (pairing?.deviceKey === this.current.deviceKey && !pairing.refusal)) return;
    this.leave().forEach((on) => on.close());
  }

  private serve(): void {
    if (this.waiting.size === 0) return;
    if (this.current) {
      for (const caller of this.takeWaiting()) {
        caller.wire = this.current.session.open(caller.on);
        caller.on.open();
      }
    } else if (!this.attempt) {
      const pairing = pairingWith(this.hostKey);
      if (pairing && !pairing.refusal) return this.reach(pairing);
      this.turnAway(
        inWords(new Refusal(pairing?.refusal ?? 'unknown'), pairing ? nameOf(pairing) : t('theHost')),
      );
    }
  }

  private probe(): void {
    const pairing = pairingWith(this.hostKey);
    if (!pairing || this.route !== 'relay' || this.attempt || Date.now() < this.shunnedUntil) return;
    this.reach({ ...pairing, card: { ...pairing.card, relay: null } });
  }

  /** The link that is there, if any, stays until the host has welcomed the new one. */
  private reach(pairing: Pairing): void {
    const { signal } = (this.attempt = new AbortController());
    const failed = (error: unknown) => {
      if (signal.aborted) return;
      this.attempt = null;
      if (error instanceof Refusal) this.lose(pairing, error);
      else if (!this.current) this.turnAway(inWords(error, nameOf(pairing)));
    };
    race(pairing.card, pairing.room, pairing, signal).then((tunnel) => {
      if (signal.aborted) return tunnel.close();
      const isCurrent = () => this.current?.session === session;
      const session: Session = new Session(
        tunnel,
        { name: deviceName() },
        {
          welcome: (welcome) => {
            if (!isCurrent()) this.adopt(session, pairing, welcome);
            remember(pairing, factsOf(welcome));
          },
          end: (why) => (isCurrent() ? this.lose(pairing, why) : failed(why)),
        },
      );
      signal.addEventListener('abort', () => session.close());
    }, failed);
  }

  private adopt(session: Session, pairing: Pairing, { protocol, version }: Welcome): void {
    this.attempt = null;
    const left = this.leave();
    if (protocol === VERSION) {
      this.current = { session, deviceKey: pairing.deviceKey, since: Date.now() };
      this.probeTimer = setInterval(() => document.hidden || this.probe(), PROBE_MS);
    } else {
      session.close();
      const words = t('protocol', { name: nameOf(pairing), version, theirs: protocol, ours: VERSION });
      this.turnAway(new CallError('refused', words, t('update')));
    }
    left.forEach((on) => on.close());
    this.serve();
    this.moved();
  }

  private lose(pairing: Pairing, why: Error): void {
    if (this.current?.session.route === 'direct' && Date.now() - this.current.since < YOUNG_MS)
      this.shunnedUntil = Date.now() + SHUN_MS;
    const left = this.leave();
    if (why instanceof Refusal && ['revoked', 'unknown'].includes(why.why))
      remember(pairing, { refusal: why.why });
    const error = inWords(why, nameOf(pairing));
    left.forEach((on) => on.close(error));
    this.turnAway(error);
    this.moved();
  }

  /** Gives those who had a wire, and have not been told. */
  private leave(): WireEvents[] {
    this.giveUp();
    clearInterval(this.probeTimer);
    const left = this.current?.session.close() ?? [];
    this.current = null;
    return left;
  }

  private giveUp(): void {
    this.attempt?.abort();
    this.attempt = null;
  }

  private turnAway(error: CallError): void {
    for (const { on } of this.takeWaiting()) on.close(error);
  }

  private takeWaiting(): Caller[] {
    const callers = [...this.waiting];
    this.waiting.clear();
    return callers;
  }
}

function remember(pairing: Pairing, change: Partial<Pairing>): void {
  try {
    changePairing(pairing, change);
  } catch {
    // The storage is full. The link goes on, and the host says it all again next time.
  }
}
