// One WebSocket to a relay, which keeps what it is sent until a test asks for it.

import type { Socket } from 'node:net';
import { expect } from 'vitest';
import { type RawData, WebSocket } from 'ws';

export type Role = 'host' | 'client';

export const waiting = { t: 'relay', status: 'waiting' };
export const online = { t: 'relay', status: 'peer-online' };
export const offline = { t: 'relay', status: 'peer-offline' };
export const refusal = { t: 'relay', status: 'error', error: expect.stringMatching(/\w/) as string };
export const open = (cid: string): object => ({ t: 'open', cid });
export const close = (cid: string): object => ({ t: 'close', cid });
export const data = (cid: string, d: string): object => ({ t: 'data', cid, d });

export class Peer {
  readonly closed: Promise<number>;
  /** What has come and not been taken. */
  readonly frames: string[] = [];
  #code: number | undefined;
  #wake = () => {};
  #tcp: Socket | undefined;

  constructor(readonly socket: WebSocket) {
    socket.on('message', (frame: RawData, isBinary) => {
      this.frames.push(isBinary ? '(a binary frame)' : (frame as Buffer).toString());
      this.#wake();
    });
    socket.on('upgrade', (response) => {
      // Both closes have been exchanged by then. workerd may hold the connection until the room hibernates.
      this.#tcp = response.socket.on('finish', () => socket.terminate());
    });
    // An error ends in a close, with 1006.
    socket.on('error', () => {});
    this.closed = new Promise((resolve) => {
      socket.on('close', (code) => {
        resolve((this.#code = code));
        this.#wake();
      });
    });
  }

  send(...frames: (string | object)[]): this {
    for (const frame of frames) {
      this.socket.send(typeof frame === 'string' || Buffer.isBuffer(frame) ? frame : JSON.stringify(frame));
    }
    return this;
  }

  /** Sends only the head of a text frame. */
  announce(length: number): this {
    const head = Buffer.from([0x81, 0xff, ...new Uint8Array(12)]);
    head.writeBigUInt64BE(BigInt(length), 2);
    this.#tcp?.write(head);
    return this;
  }

  async next(): Promise<string> {
    for (;;) {
      const frame = this.frames.shift();
      if (frame !== undefined) return frame;
      if (this.#code) throw new Error(`the relay closed the socket with ${this.#code}`);
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  /** Exactly these come next. Text is compared as it is, and an object as JSON. */
  async gets(...frames: (string | object)[]): Promise<this> {
    for (const wanted of frames) {
      const frame = await this.next();
      expect(typeof wanted === 'string' ? frame : JSON.parse(frame)).toEqual(wanted);
    }
    return this;
  }

  /** Exactly these come, and then the close. */
  async ends(code: number, ...frames: (string | object)[]): Promise<void> {
    await this.gets(...frames);
    expect({ code: await this.closed, more: this.frames }).toEqual({ code, more: [] });
  }

  /** Stops reading, and so answering pings, as a peer does whose network is gone. */
  freeze(): this {
    this.socket.pause();
    return this;
  }
}
