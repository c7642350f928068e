// What a Noise message holds: a kind, a channel and a payload. docs/link.md has the table.

export const Kind = { control: 0, open: 1, part: 2, last: 3, close: 4, credit: 5, ping: 6, pong: 7 } as const;

export interface Frame {
  kind: number;
  channel: number;
  payload: Uint8Array;
}

export const HEADER = 5;
export const MAX_PAYLOAD = 32_768;
/** What each direction of a channel may send before it hears from the other. */
export const WINDOW = 524_288;

const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export function encode(kind: number, channel: number, payload: Uint8Array = new Uint8Array()): Uint8Array {
  const bytes = new Uint8Array(HEADER + payload.length);
  bytes[0] = kind;
  viewOf(bytes).setUint32(1, channel);
  bytes.set(payload, HEADER);
  return bytes;
}

/** Throws if there is no whole header. */
export function decode(bytes: Uint8Array): Frame {
  const view = viewOf(bytes);
  return { kind: view.getUint8(0), channel: view.getUint32(1), payload: bytes.subarray(HEADER) };
}

/** The frames of one message. The length of each is its cost in credit. */
export function split(channel: number, message: string): Uint8Array[] {
  const bytes = new TextEncoder().encode(message);
  const count = Math.max(1, Math.ceil(bytes.length / MAX_PAYLOAD));
  return Array.from({ length: count }, (_, at) =>
    encode(
      at + 1 < count ? Kind.part : Kind.last,
      channel,
      bytes.subarray(at * MAX_PAYLOAD, (at + 1) * MAX_PAYLOAD),
    ),
  );
}

export function encodeCredit(channel: number, amount: number): Uint8Array {
  const payload = new Uint8Array(4);
  viewOf(payload).setUint32(0, amount);
  return encode(Kind.credit, channel, payload);
}

export function decodeCredit(payload: Uint8Array): number {
  return viewOf(payload).getUint32(0);
}
