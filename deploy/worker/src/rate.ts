// How much one socket may send. It lives in memory: an object hibernates only after it would have filled again.

const BURST_SECONDS = 4;
const FRAME_COST = 256;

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
