// What stands around the phone app in its spec: a static host, a camera's picture and a push service.

import { createECDH, createPublicKey, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { BrowserContext } from '@playwright/test';
import { jwtVerify } from 'jose';
import { expect } from './world';

const ece = createRequire(import.meta.url)('http_ece') as { decrypt: (body: Buffer, keys: object) => Buffer };

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

async function serve(listener: RequestListener): Promise<{ server: Server; origin: string }> {
  const server = createServer(listener).listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  return { server, origin: `http://127.0.0.1:${String((server.address() as AddressInfo).port)}` };
}

export function staticHost(root: string): ReturnType<typeof serve> {
  return serve(({ url = '' }, response) => {
    const file = join(root, url.replace(/\/$/, '/index.html'));
    if (!existsSync(file)) return void response.writeHead(404).end();
    response.writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' });
    response.end(readFileSync(file));
  });
}

/** One dim frame of a tilted QR code, as the video that Chromium takes for a camera. */
export function filmOf(qr: string[]): Buffer {
  const [side, sin, cos] = [720, Math.sin(0.15), Math.cos(0.15)];
  const frame = Buffer.alloc(side * side * 1.5, 128);
  const at = (offset: number) => Math.floor((offset / 500 + 0.5) * qr.length);
  for (let pixel = 0; pixel < side * side; pixel++) {
    const [x, y] = [(pixel % side) - side / 2, Math.floor(pixel / side) - side / 2];
    frame[pixel] = qr[at(x * sin + y * cos)]?.[at(x * cos - y * sin)] === '1' ? 60 : 190;
  }
  return Buffer.concat([Buffer.from(`YUV4MPEG2 W${side} H${side} F10:1 Ip A1:1 C420jpeg\nFRAME\n`), frame]);
}

export interface Notice {
  title: string;
  body: string;
  host: string;
  path: string;
}

/** Takes a push as a service does, by its signature, and opens it as a browser does. No code of ours does either. */
export class PushService {
  origin = '';
  /** The statuses of the next answers. After them it takes every push. */
  readonly answers: number[] = [];
  readonly #taken: (Notice | Error)[] = [];
  readonly #keys = createECDH('prime256v1');
  readonly #auth = randomBytes(16);
  /** The key that the app subscribed with. */
  #server = Buffer.alloc(0);

  /** It stands in for the browser's own, in every page of `context`. */
  static async start(context: BrowserContext): Promise<PushService> {
    const it = new PushService();
    const keys = { p256dh: it.#keys.generateKeys('base64url'), auth: it.#auth.toString('base64url') };
    ({ origin: it.origin } = await serve((request, response) => {
      const status = it.answers.shift() ?? 201;
      void buffer(request)
        .then((body) => it.#open(request.headers, body))
        .catch((error: unknown) => error as Error)
        .then((notice) => {
          if (status === 201) it.#taken.push(notice);
          response.writeHead(status).end();
        });
    }));
    await context.exposeFunction('subscribeAtMock', (server: number[]) => {
      it.#server = Buffer.from(server);
      return { endpoint: `${it.origin}/to/phone`, keys };
    });
    await context.addInitScript(`if (window.PushManager) Object.assign(PushManager.prototype, {
      getSubscription: async () => null,
      subscribe: ({ applicationServerKey }) => subscribeAtMock([...applicationServerKey]).then((it) => ({ toJSON: () => it })),
    })`);
    return it;
  }

  async #open(headers: Record<string, unknown>, body: Buffer): Promise<Notice> {
    const [, token = '', key] = /^vapid t=(.+), k=(.+)$/.exec(String(headers.authorization)) ?? [];
    expect(key).toBe(this.#server.toString('base64url'));
    const [x, y] = [1, 33].map((at) => this.#server.subarray(at, at + 32).toString('base64url'));
    const signer = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } });
    const { payload } = await jwtVerify(token, signer, {
      audience: this.origin,
      requiredClaims: ['exp', 'sub'],
    });
    expect(payload.exp).toBeLessThan(Date.now() / 1000 + 86_400);
    expect(headers).toMatchObject({ 'content-encoding': 'aes128gcm', ttl: '86400' });
    const plain = ece.decrypt(body, { version: 'aes128gcm', privateKey: this.#keys, authSecret: this.#auth });
    return JSON.parse(plain.toString()) as Notice;
  }

  /** The oldest that has not been looked at. */
  async next(): Promise<Notice> {
    await expect.poll(() => this.#taken.length, { intervals: [20] }).toBeGreaterThan(0);
    const notice = this.#taken.shift() as Notice | Error;
    if (notice instanceof Error) throw notice;
    return notice;
  }
}
