import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Channel } from './channel';
import { decode, decodeCredit, encode, HEADER, Kind, MAX_PAYLOAD, WINDOW } from './frames';

test('a frame is its kind, its channel in big-endian order, and its payload', () => {
  expect([...encode(Kind.last, 0x01020304, Uint8Array.of(9))]).toEqual([3, 1, 2, 3, 4, 9]);
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => {
      // As a view into a larger buffer, which a decrypted message may be.
      const inner = Uint8Array.of(0, ...bytes, 0, 0, 0, 0, 0).subarray(1, 1 + bytes.length);
      if (bytes.length < HEADER) return void expect(() => decode(inner)).toThrow();
      const { kind, channel, payload } = decode(inner);
      expect(encode(kind, channel, payload)).toEqual(bytes);
    }),
    { seed: 1 },
  );
});

test('messages arrive whole and in order, and never more is on the way than the window', () => {
  const size = fc.oneof(fc.nat(3), fc.constantFrom(MAX_PAYLOAD, MAX_PAYLOAD + 1), fc.nat(300_000));
  const message = fc
    .tuple(fc.constantFrom('a', '汉', '\ufeff', 'a😀'), size)
    .map(([unit, n]) => unit.repeat(n));
  fc.assert(
    fc.property(fc.array(message, { maxLength: 5 }), (messages) => {
      const [forth, back, got]: [Uint8Array[], Uint8Array[], string[]] = [[], [], []];
      let unpaid = 0;
      const sender = new Channel(1, (frame) => {
        expect(frame.length).toBeLessThanOrEqual(HEADER + MAX_PAYLOAD);
        expect((unpaid += frame.length)).toBeLessThanOrEqual(WINDOW);
        forth.push(frame);
      });
      const receiver = new Channel(1, (frame) => back.push(frame));
      messages.forEach((it) => sender.send(it));
      while (forth.length > 0) {
        for (const { kind, payload } of forth.splice(0).map(decode)) {
          const whole = receiver.take(payload, kind === Kind.last);
          if (whole !== null) got.push(whole);
        }
        for (const amount of back.splice(0).map((it) => decodeCredit(decode(it).payload))) {
          unpaid -= amount;
          sender.grant(amount);
        }
      }
      expect(unpaid).toBeLessThan(131_072);
      expect(got.map((it, at) => it === messages[at])).toEqual(messages.map(() => true));
    }),
    { seed: 1, numRuns: 25 },
  );
});
