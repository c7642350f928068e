// JSON-RPC over a connection that mends itself. Requests wait while it is down, and watches start again when it is back.

import { create } from 'zustand';
import { type Change, type ErrorData, type Methods, type Reason, VERSION, type Welcome } from './generated';

export type Method = keyof Methods;
export type Result<M extends Method> = Methods[M]['result'];
/** Not null, but the daemon has a default for each. */
type Defaulted = 'tailoring' | 'hooks';
type Optional<T> = { [K in keyof T]-?: null extends T[K] ? K : K & Defaulted }[keyof T];
type Loose<T> = Omit<T, Optional<T>> & Partial<Pick<T, Optional<T>>>;
/** What may be null, or has a default, may be left out. */
export type Params<M extends Method> = Loose<Methods[M]['params']>;

export class CallError extends Error {
  constructor(
    readonly reason: Reason | 'disconnected',
    message = '',
    readonly hint: string | null = null,
  ) {
    super(message);
  }
}

export type Status = 'connecting' | 'open' | 'lost' | 'signed-out' | 'outdated' | 'revoked';

export interface Connection {
  status: Status;
  /** The last one, which outlasts a drop. */
  welcome: Welcome | null;
  /** Why it is not open, if that is known. */
  problem: CallError | null;
}

/** Carries whole messages in order. After `close` it tells of nothing more. */
export interface Wire {
  send: (message: string) => void;
  close: () => void;
}

export interface WireEvents {
  open: () => void;
  message: (message: string) => void;
  /** With no `why`, or with `unreachable`, it is dialled again. */
  close: (why?: CallError) => void;
}

export interface Transport {
  /** Tells of nothing before it returns. */
  dial: (on: WireEvents) => Wire;
  /** The token to greet with. `ask` calls a method that needs none. */
  token: (ask: Link['call']) => Promise<string | null>;
  /** The paired host that the daemon is to pass this connection on to. */
  host?: string;
  /** Across a network, where one large reply can hold up the rest for long. */
  isFar: boolean;
}

interface Request {
  method: Method;
  params: object;
  sent: boolean;
  /** A watch stays after its reply. */
  lasts: boolean;
  resolve: (result: unknown) => void;
  reject: (error: CallError) => void;
}

type Incoming = Change | { id: number; result?: unknown; error?: { message: string; data: ErrorData } };

const RETRY_MS = { first: 250, most: 3000, mostFar: 5000 };
/** A laptop that has slept can hold a socket that is dead and not closed. */
const PULSE_MS = 20_000;
const FAR_PULSE_MS = 300_000;
/** What a failed greeting means. Any other reason is a daemon of another release. */
const AFTER: Partial<Record<CallError['reason'], Status>> = {
  unreachable: 'lost',
  failed: 'lost',
  unauthenticated: 'signed-out',
  revoked: 'revoked',
  'not-found': 'revoked',
};
/** Those that only look, or that set a value. Others may be sent twice only under a command id. */
const REPEATABLE =
  /\/(list|read|get|watch|logs|diff|document|find|plan|search|show|status|turns|resize|edit|check|define|outline|tests|stats|queue|patterns|usage)$|^route\/ask$/;

export class Link {
  readonly useState = create<Connection>(() => ({ status: 'connecting', welcome: null, problem: null }));
  private wire: Wire | null = null;
  private isOpen = false;
  private lastId = 0;
  private delay = RETRY_MS.first;
  private timer?: ReturnType<typeof setTimeout>;
  private readonly requests = new Map<number, Request>();
  private readonly listeners = new Set<(change: Change) => void>();

  constructor(private readonly transport: Transport) {}

  /** Does nothing while a wire is open or opening. */
  connect(): void {
    if (this.wire) return;
    clearTimeout(this.timer);
    this.wire = this.transport.dial({
      open: () => void this.greet(),
      message: (message) => this.receive(JSON.parse(message) as Incoming),
      close: (why) => (why ? this.fail(why) : this.drop('lost')),
    });
  }

  /** Until the next `connect`. */
  end(): void {
    this.drop('revoked');
  }

  call = <M extends Method>(method: M, params: Params<M>, signal?: AbortSignal): Promise<Result<M>> =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => {
        this.cancel(id);
        reject(signal?.reason as Error);
      };
      const settling =
        <T>(settle: (value: T) => void) =>
        (value: T) => {
          signal?.removeEventListener('abort', abort);
          settle(value);
        };
      const id = this.add({
        method,
        params,
        sent: false,
        lasts: false,
        resolve: settling(resolve as Request['resolve']),
        reject: settling(reject),
      });
      signal?.addEventListener('abort', abort);
    });

  /** `snapshot` gets the reply, anew after each reconnection. Returns what ends the watch. */
  watch<M extends Method>(
    method: M,
    params: Params<M>,
    on: {
      snapshot: (view: Result<M>) => void;
      change: (change: Change) => void;
      error: (error: CallError) => void;
    },
  ): () => void {
    const id = this.add({
      method,
      params,
      sent: false,
      lasts: true,
      resolve: on.snapshot as Request['resolve'],
      reject: on.error,
    });
    this.listeners.add(on.change);
    return () => {
      this.listeners.delete(on.change);
      this.cancel(id);
    };
  }

  private add(request: Request): number {
    this.requests.set(++this.lastId, request);
    if (this.isOpen || isGreeting(request)) this.send(this.lastId, request);
    return this.lastId;
  }

  private send(id: number, request: Request): void {
    request.sent = true;
    this.wire?.send(JSON.stringify({ jsonrpc: '2.0', id, method: request.method, params: request.params }));
  }

  private cancel(id: number): void {
    const wasSent = this.requests.get(id)?.sent;
    this.requests.delete(id);
    if (wasSent) this.call('request/cancel', { id }).catch(() => {});
  }

  private async greet(): Promise<void> {
    const { wire, transport } = this;
    let welcome;
    try {
      const token = await transport.token(this.call);
      if (wire !== this.wire) return;
      if (token === null) return this.drop('signed-out');
      welcome = await this.call('hello', { token, protocol: VERSION, host: transport.host });
    } catch (error) {
      // The wire may have closed right behind the refusal.
      const isCurrent = !this.wire || wire === this.wire;
      if (isCurrent && (error as CallError).reason !== 'disconnected') this.fail(error as CallError);
      return;
    }
    if (wire !== this.wire) return;
    this.isOpen = true;
    this.delay = RETRY_MS.first;
    this.requests.forEach((request, id) => this.send(id, request));
    this.useState.setState({ status: 'open', welcome, problem: null });
    this.pulse();
  }

  private pulse(): void {
    this.timer = setTimeout(() => {
      const wire = this.wire;
      this.timer = setTimeout(() => this.drop('lost'), this.transport.isFar ? FAR_PULSE_MS : PULSE_MS);
      const again = () => {
        if (wire !== this.wire) return;
        clearTimeout(this.timer);
        this.pulse();
      };
      this.call('daemon/status', {}).then(again, again);
    }, PULSE_MS);
  }

  private receive(message: Incoming): void {
    if ('method' in message) return this.listeners.forEach((listener) => listener(message));
    const { id, result, error } = message;
    const request = this.requests.get(id);
    if (!request) return;
    if (error?.data.reason === 'unauthenticated' && this.isOpen) return this.drop('signed-out');
    if (error || !request.lasts) this.requests.delete(id);
    if (error) request.reject(new CallError(error.data.reason, error.message, error.data.hint));
    else request.resolve(result);
  }

  private fail(problem: CallError): void {
    this.drop(AFTER[problem.reason] ?? 'outdated', problem);
  }

  private drop(status: Status, problem: CallError | null = null): void {
    this.wire?.close();
    this.wire = null;
    this.isOpen = false;
    for (const [id, request] of this.requests) {
      if (request.sent && !REPEATABLE.test(request.method) && !('command' in request.params)) {
        this.requests.delete(id);
        request.reject(new CallError('disconnected'));
      }
      request.sent = false;
    }
    clearTimeout(this.timer);
    if (status === 'lost') this.timer = setTimeout(() => this.connect(), this.delay);
    this.delay = Math.min(this.delay * 2, this.transport.isFar ? RETRY_MS.mostFar : RETRY_MS.most);
    this.useState.setState({ status, problem });
  }
}

function isGreeting({ method }: Request): boolean {
  return method === 'hello' || method === 'browser/sign-in';
}
