// How much one socket may send, and who counts as one caller.

const BURST_SECONDS = 4;
const FRAME_COST = 256;

/** An IPv6 /64 is one address, as its owner has all of it. */
export function networkOf(address: string): string {
  if (address.includes('.')) return address;
  const [head = [], tail = []] = address.split('::').map((part) => part.split(':').filter(Boolean));
  const zeros = Array.from({ length: 8 - head.length - tail.length }, () => '0');
  return [...head, ...zeros, ...tail].slice(0, 4).join(':');
}

/** It lives in memory: a room hibernates only after 10 idle seconds, in which this fills again. */
export class Allowance {
  readonly #perSecond: number;
  #left = Infinity;
  #at = 0;

  constructor(perSecond: number) {
    this.#perSecond = perSecond;
  }

  /** A frame may overdraw it, so that no rate forbids a big one. */
  spend(length: number, now: number): boolean {
    const earned = ((now - this.#at) / 1000) * this.#perSecond;
    const left = Math.min(this.#left + earned, this.#perSecond * BURST_SECONDS);
    this.#left = left - length - FRAME_COST;
    this.#at = now;
    return left > 0;
  }
}
