// Under Node.js `noise-handshake` runs on the real libsodium, so the browser's stand-in is compared with that here.

import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as ours from './sodium';

const real = createRequire(import.meta.url)('sodium-universal') as typeof ours;
const bytes = (length: number) => fc.uint8Array({ minLength: length, maxLength: length });

test('the stand-in computes what libsodium does, and refuses what it refuses', () => {
  const inputs = [bytes(32), bytes(12), fc.uint8Array({ size: 'large' }), fc.uint8Array(), fc.nat()] as const;
  fc.assert(
    fc.property(...inputs, (key, nonce, text, data, flip) => {
      const [mine, theirs] = [ours, real].map((sodium) => {
        const sizes = [32, 32, 64, 64, text.length + 16, text.length];
        const all = sizes.map((size) => new Uint8Array(size));
        const [point, shared, hash, batch, sealed, opened] = all;
        sodium.crypto_scalarmult_base(point, key);
        sodium.crypto_scalarmult(shared, key, point);
        expect(() => sodium.crypto_scalarmult(new Uint8Array(32), key, new Uint8Array(32))).toThrow();
        sodium.crypto_generichash(hash, text);
        sodium.crypto_generichash_batch(batch, [hash, data]);
        sodium.crypto_aead_chacha20poly1305_ietf_encrypt(sealed, text, data, null, nonce, key);
        const open = (out: Uint8Array, it: Uint8Array) =>
          sodium.crypto_aead_chacha20poly1305_ietf_decrypt(out, null, it, data, nonce, key);
        open(opened, sealed);
        const changed = sealed.map((byte, at) => (at === flip % sealed.length ? byte ^ 1 : byte));
        expect(() => open(new Uint8Array(text.length), changed)).toThrow();
        return all;
      });
      expect(mine).toEqual(theirs);
    }),
    { seed: 1, numRuns: 15 },
  );
});
