// Why a host was not reached, or would not have this device, in the person's words.

import { CallError } from '../protocol/link';
import { t } from './messages';

/** The most telling first. */
const FAULTS = ['otherKey', 'garbled', 'relayRefused', 'absent', 'silent'] as const;

/** What went wrong on one route. Another try may go better. */
export class Fault extends Error {
  constructor(
    readonly kind: (typeof FAULTS)[number],
    readonly url: string,
    /** The relay's own words. */
    readonly why = '',
  ) {
    super(kind);
  }
}

/** The host's own answer, which nobody else could have written. */
export class Refusal extends Error {
  constructor(readonly why: string) {
    super(why);
  }
}

/** No route could even be tried. */
export class NoRoute extends Error {
  constructor(readonly hasPlainOnes: boolean) {
    super('no route');
  }
}

/** `expiresAt` is that of the code, while pairing. */
export function inWords(error: unknown, name: string, expiresAt?: number): CallError {
  const isPairing = expiresAt !== undefined;
  if (error instanceof Refusal) {
    const why = (['used', 'expired', 'unknown', 'revoked', 'full'] as const).find((it) => it === error.why);
    const words = t(why === 'unknown' && isPairing ? 'unknownCode' : (why ?? 'refused'), { name });
    return new CallError(
      isPairing ? 'refused' : 'revoked',
      words,
      t(why === 'full' ? 'fullHint' : 'newCode'),
    );
  }
  if (error instanceof NoRoute) {
    const key = error.hasPlainOnes ? 'onlyPlain' : 'noRoute';
    return new CallError('unreachable', t(key, { name }), t(`${key}Hint`));
  }
  const all: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const faults = FAULTS.flatMap(
    (kind) => all.filter((it) => it instanceof Fault && it.kind === kind) as Fault[],
  );
  const first = faults[0]?.kind;
  if (!first) return new CallError('unreachable', all.map(String).join('\n'));
  const isUnanswered = first === 'absent' || first === 'silent';
  // A host leaves the relay's room when the code ends, so it cannot say so itself.
  if (isPairing && isUnanswered && expiresAt < Date.now())
    return inWords(new Refusal('expired'), name, expiresAt);
  const lines = faults.map(({ kind, url, why }) =>
    t(kind === 'absent' && isPairing ? 'absentCode' : kind, { name, why, place: new URL(url).host }),
  );
  const hints = {
    otherKey: t('otherKeyHint'),
    absent: t(isPairing ? 'newCode' : 'absentHint'),
    silent: t('silentHint'),
    garbled: null,
    relayRefused: null,
  };
  return new CallError('unreachable', lines.join('\n'), hints[first]);
}
