// A feed that lasts as long as its component.

import { useState, useSyncExternalStore } from 'react';
import { call } from '../protocol/client';
import { Feed, LIMITS, type Snapshot, type Subject } from './feed';

/** `subject` must stay the same. `among` feeds that are in view together share the pace of one. */
export function useFeed(subject: Subject, among = 1): [Feed, Snapshot] {
  const [feed] = useState(() => new Feed(call, subject, { ...LIMITS, paceMs: LIMITS.paceMs * among }));
  return [feed, useSyncExternalStore(feed.subscribe, feed.snapshot)];
}
