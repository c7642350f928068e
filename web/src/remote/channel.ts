// One JSON-RPC connection within a link. It cuts and joins messages, and sends no more than the host has room for.

import { encodeCredit, HEADER, split, WINDOW } from './frames';

const REPAY_AT = 65_536;
/** Past this a phone's tab would die anyway. The link ends instead. */
const MAX_MESSAGE = 256 << 20;

export class Channel {
  private credit = WINDOW;
  /** At most the page's open requests, which it holds in any case. */
  private readonly unsent: Uint8Array[] = [];
  private owed = 0;
  private text = '';
  private readonly decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

  constructor(
    private readonly id: number,
    private readonly transmit: (frame: Uint8Array) => void,
  ) {}

  send(message: string): void {
    this.unsent.push(...split(this.id, message));
    this.grant(0);
  }

  grant(amount: number): void {
    this.credit += amount;
    for (let next; (next = this.unsent[0]) && next.length <= this.credit; this.unsent.shift()) {
      this.credit -= next.length;
      this.transmit(next);
    }
  }

  /** Gives a message once it is whole. Throws on one that is too long or not UTF-8. */
  take(payload: Uint8Array, isLast: boolean): string | null {
    this.owed += HEADER + payload.length;
    if (this.owed >= REPAY_AT) {
      this.transmit(encodeCredit(this.id, this.owed));
      this.owed = 0;
    }
    const text = this.text + this.decoder.decode(payload, { stream: !isLast });
    if (text.length > MAX_MESSAGE) throw new RangeError('the message is too long');
    this.text = isLast ? '' : text;
    return isLast ? text : null;
  }
}
