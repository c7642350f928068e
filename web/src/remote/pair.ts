// Pairs this browser with the host of a code.

import { parseCode } from './code';
import { deviceName } from './deviceName';
import { inWords, Refusal } from './failures';
import { pairingRoom } from './noise';
import { dropTriedKey, factsOf, keysFor, type Pairing, pairingWith, savePairing } from './pairings';
import { race } from './race';
import { Session, type Welcome } from './session';

/** An earlier pairing with the host stays unless the host welcomes the new one. */
export async function pair(text: string): Promise<Pairing> {
  const code = parseCode(text);
  const keys = keysFor(code.key);
  let session: Session | undefined;
  let welcome;
  try {
    const tunnel = await race(code, pairingRoom(code.secret), keys, new AbortController().signal);
    welcome = await new Promise<Welcome>((welcome, end) => {
      session = new Session(tunnel, { name: deviceName(), secret: code.secret }, { welcome, end });
    });
  } catch (error) {
    if (error instanceof Refusal) dropTriedKey(code.key);
    throw inWords(error, code.name, code.expiresAt);
  } finally {
    session?.close();
  }
  const pairing = { ...keys, ...factsOf(welcome), alias: pairingWith(code.key)?.alias ?? null };
  savePairing(pairing);
  dropTriedKey(code.key);
  return pairing;
}
