// What `hosts.ts` needs of whoever keeps the pairings: the cockpit's daemon, or the phone itself.

import type { LinkRoute, Rights } from '../protocol/generated';

export interface Entry {
  key: string;
  name: string;
  route: LinkRoute | null;
  /** As the host last said. */
  rights: Rights;
  version: string | null;
}

export interface Directory {
  /** Gives all entries, and again after each change. */
  watch: (show: (entries: Entry[]) => void) => void;
  add: (code: string) => Promise<Entry>;
  rename: (key: string, name: string) => Promise<void>;
  /** Whether the host could be told. */
  remove: (key: string) => Promise<boolean>;
}
