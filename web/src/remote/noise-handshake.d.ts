// The library has no types of its own.

declare module 'noise-handshake/dh.js' {
  export interface KeyPair {
    publicKey: Uint8Array;
    secretKey: Uint8Array;
  }
  const curve: { generateKeyPair: (secretKey?: Uint8Array) => KeyPair };
  export default curve;
}

declare module 'noise-handshake/cipher.js' {
  export default class Cipher {
    constructor(key: Uint8Array);
    encrypt(plaintext: Uint8Array): Uint8Array;
    decrypt(ciphertext: Uint8Array): Uint8Array;
  }
}

declare module 'noise-handshake' {
  import type { KeyPair } from 'noise-handshake/dh.js';

  export default class Noise {
    constructor(pattern: 'IK', isInitiator: boolean, keys: KeyPair);
    /** Set once the handshake is complete. */
    tx: Uint8Array;
    rx: Uint8Array;
    initialise(prologue: Uint8Array, remoteKey?: Uint8Array): void;
    send(): Uint8Array;
    recv(message: Uint8Array): Uint8Array;
  }
}
