// Reads a pairing code, however it was pasted, scanned or linked.

import { base64urlnopad } from '@scure/base';
import { CallError } from '../protocol/link';
import { t } from './messages';

/** How a host is reached. A browser cannot take the SSH route. */
export interface Card {
  name: string;
  addresses: string[];
  relay: string | null;
}

export interface Code extends Card {
  key: string;
  secret: string;
  /** In milliseconds, by the host's clock. */
  expiresAt: number;
}

const MAX_LENGTH = 8192;
const SECRET_LENGTH = 22;
const MARK = /pair\?/i;

export function parseCode(text: string): Code {
  if (text.length > MAX_LENGTH) throw new CallError('invalid', t('tooLong', { most: MAX_LENGTH }));
  // `\s` covers the BOM. Chat apps break long words, mail quotes and escapes them, and a terminal frames them.
  const bare = text.replace(/[\s\u0085\u200b\u00ad>│\\]/g, '').replaceAll('&amp;', '&');
  const mark = MARK.exec(bare);
  if (!mark) throw new CallError('invalid', t('notACode'), t('notACodeHint'));
  // Form encoding leaves none of these bare, so one is the end of a quotation or of the sentence around the code.
  const [query = ''] = bare.slice(mark.index + mark[0].length).split(/["'`<“”「」，。）]/);
  const fields = new URLSearchParams(query.replace(/[.,;)]{1,3}$/, ''));
  // The secret ends the code, and what was copied with it follows.
  fields.set('s', fields.get('s')?.slice(0, SECRET_LENGTH) ?? '');

  const damaged = (part: string) => new CallError('invalid', t('damaged', { part }), t('damagedHint'));
  const field = (name: string, isSound: (value: string) => boolean) => {
    const value = fields.get(name);
    if (value === null || !isSound(value)) throw damaged(name);
    return value;
  };
  const urls = (name: string) => {
    if (!fields.getAll(name).every(isSocketUrl)) throw damaged(name);
    return fields.getAll(name);
  };
  if (field('v', Boolean) !== '1') throw new CallError('invalid', t('otherCode'), t('update'));
  const code = {
    key: field('k', (it) => holdsBytes(it, 32)),
    secret: field('s', (it) => holdsBytes(it, 16)),
    expiresAt: Number(field('e', (it) => /^\d{1,12}$/.test(it))) * 1000,
    name: field('n', Boolean),
    addresses: urls('a'),
    relay: urls('r')[0] ?? null,
  };
  if (!['a', 'x', 'r'].some((route) => fields.has(route))) throw damaged('a');
  return code;
}

function holdsBytes(text: string, count: number): boolean {
  try {
    return base64urlnopad.decode(text).length === count;
  } catch {
    return false;
  }
}

export function isSocketUrl(text: string): boolean {
  try {
    const { protocol, hash } = new URL(text);
    return /^wss?:$/.test(protocol) && !hash;
  } catch {
    return false;
  }
}
