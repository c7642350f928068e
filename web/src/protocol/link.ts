// JSON-RPC over a WebSocket that mends itself. Requests wait while it is down, and watches start again when it is back.

import { type Change, type ErrorData, type Methods, type Reason, VERSION } from './generated';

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

export type Status = 'connecting' | 'open' | 'lost' | 'signed-out' | 'outdated';

export interface Credentials {
  /** The token to greet with. `ask` calls a method that needs none. */
  token: (ask: Link['call']) => Promise<string | null>;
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

const RETRY_MS = { first: 250, most: 3000 };
/** A laptop that has slept can hold a socket that is dead and not closed. */
const PULSE_MS = 20_000;
/** Those that only look, or that set a value. Others may be sent twice only under a command id. */
const REPEATABLE =
  /\/(list|read|get|watch|logs|diff|document|find|plan|search|show|status|turns|resize|edit|check|define|outline|tests|stats|queue|patterns)$|^route\/ask$/;

export class Link {
  private socket: WebSocket | null = null;
  private isOpen = false;
  private lastId = 0;
  private delay = RETRY_MS.first;
  private timer?: ReturnType<typeof setTimeout>;
  private readonly requests = new Map<number, Request>();
  private readonly listeners = new Set<(change: Change) => void>();

  constructor(
    private readonly url: string,
    private readonly credentials: Credentials,
    private readonly report: (status: Status) => void,
  ) {}

  /** Does nothing while a socket is open or opening. */
  connect(): void {
    if (this.socket) return;
    clearTimeout(this.timer);
    const socket = (this.socket = new WebSocket(this.url));
    socket.onopen = () => void this.greet();
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data as string) as Incoming);
    socket.onclose = () => this.drop('lost');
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
    this.socket?.send(JSON.stringify({ jsonrpc: '2.0', id, method: request.method, params: request.params }));
  }

  private cancel(id: number): void {
    const wasSent = this.requests.get(id)?.sent;
    this.requests.delete(id);
    if (wasSent) this.call('request/cancel', { id }).catch(() => {});
  }

  private async greet(): Promise<void> {
    try {
      const token = await this.credentials.token(this.call);
      if (token === null) return this.drop('signed-out');
      await this.call('hello', { token, protocol: VERSION });
    } catch (error) {
      const { reason } = error as CallError;
      if (reason !== 'disconnected') this.drop(reason === 'unauthenticated' ? 'signed-out' : 'outdated');
      return;
    }
    this.isOpen = true;
    this.delay = RETRY_MS.first;
    this.requests.forEach((request, id) => this.send(id, request));
    this.report('open');
    this.pulse();
  }

  private pulse(): void {
    this.timer = setTimeout(() => {
      const socket = this.socket;
      this.timer = setTimeout(() => this.drop('lost'), PULSE_MS);
      const again = () => {
        if (socket !== this.socket) return;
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

  private drop(status: Status): void {
    if (this.socket) this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket?.close();
    this.socket = null;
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
    this.delay = Math.min(this.delay * 2, RETRY_MS.most);
    this.report(status);
  }
}

function isGreeting({ method }: Request): boolean {
  return method === 'hello' || method === 'browser/sign-in';
}
