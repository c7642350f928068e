// The part of libsodium that `noise-handshake` calls, from the noble libraries. The build puts this in the place of
// `sodium-universal`, whose browser form compiles WebAssembly, which the page's policy forbids.

import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import { x25519 } from '@noble/curves/ed25519.js';
import { blake2b } from '@noble/hashes/blake2.js';

type Bytes = Uint8Array;

export const crypto_kx_SEEDBYTES = 32;
export const crypto_scalarmult_BYTES = 32;
export const crypto_scalarmult_SCALARBYTES = 32;
export const crypto_aead_chacha20poly1305_ietf_NPUBBYTES = 12;
export const crypto_aead_chacha20poly1305_ietf_ABYTES = 16;

export function sodium_memzero(bytes: Bytes): void {
  bytes.fill(0);
}

export function crypto_kx_keypair(publicKey: Bytes, secretKey: Bytes): void {
  secretKey.set(x25519.utils.randomSecretKey());
  crypto_scalarmult_base(publicKey, secretKey);
}

export function crypto_scalarmult_base(out: Bytes, secretKey: Bytes): void {
  out.set(x25519.getPublicKey(secretKey));
}

/** Throws on a point of low order. */
export function crypto_scalarmult(out: Bytes, secretKey: Bytes, publicKey: Bytes): void {
  out.set(x25519.getSharedSecret(secretKey, publicKey));
}

export function crypto_generichash(out: Bytes, input: Bytes): void {
  crypto_generichash_batch(out, [input]);
}

export function crypto_generichash_batch(out: Bytes, inputs: Bytes[]): void {
  const hash = blake2b.create({ dkLen: out.length });
  for (const input of inputs) hash.update(input);
  out.set(hash.digest());
}

export function crypto_aead_chacha20poly1305_ietf_encrypt(
  out: Bytes,
  plaintext: Bytes,
  data: Bytes,
  _: null,
  nonce: Bytes,
  key: Bytes,
): void {
  out.set(chacha20poly1305(key, nonce, data).encrypt(plaintext));
}

/** Throws if the tag is wrong. */
export function crypto_aead_chacha20poly1305_ietf_decrypt(
  out: Bytes,
  _: null,
  ciphertext: Bytes,
  data: Bytes,
  nonce: Bytes,
  key: Bytes,
): void {
  out.set(chacha20poly1305(key, nonce, data).decrypt(ciphertext));
}
