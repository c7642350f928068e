// The device's side of Noise_IK_25519_ChaChaPoly_BLAKE2b, in the text frames that travel. Keys are base64url.

import { blake2b } from '@noble/hashes/blake2.js';
import { base64, base64urlnopad } from '@scure/base';
import Noise from 'noise-handshake';
import Cipher from 'noise-handshake/cipher.js';
import curve from 'noise-handshake/dh.js';

const utf8 = (text: string) => new TextEncoder().encode(text);

export interface Keys {
  hostKey: string;
  /** This device's secret key, which it uses with no other host. */
  deviceKey: string;
}

export interface Ciphers {
  seal: (plaintext: Uint8Array) => string;
  /** Throws on any frame but the one that the host sent next. */
  open: (frame: string) => Uint8Array;
}

export function newDeviceKey(): string {
  return base64urlnopad.encode(curve.generateKeyPair().secretKey);
}

/** Where a host waits on the relay for whoever has a code's secret. */
export function pairingRoom(secret: string): string {
  const hash = blake2b.create({ dkLen: 32 }).update(utf8('flowsmith-room-1'));
  return base64urlnopad.encode(hash.update(base64urlnopad.decode(secret)).digest());
}

/** `finish` throws unless the reply is from the holder of the host's key. */
export function handshake({ hostKey, deviceKey }: Keys): {
  first: string;
  finish: (reply: string) => Ciphers;
} {
  const noise = new Noise('IK', true, curve.generateKeyPair(base64urlnopad.decode(deviceKey)));
  noise.initialise(utf8('flowsmith-link-1'), base64urlnopad.decode(hostKey));
  return {
    first: base64.encode(noise.send()),
    finish(reply) {
      noise.recv(base64.decode(reply));
      return ciphersOf(noise);
    },
  };
}

export function ciphersOf({ tx, rx }: Noise): Ciphers {
  const [outgoing, incoming] = [new Cipher(tx), new Cipher(rx)];
  return {
    seal: (plaintext) => base64.encode(outgoing.encrypt(plaintext)),
    open: (frame) => incoming.decrypt(base64.decode(frame)),
  };
}
