// A feed that lasts as long as its component.

import { useState, useSyncExternalStore } from 'react';
import { call } from '../protocol/client';
import { Feed, type Snapshot, type Subject } from './feed';

/** `subject` must stay the same. */
export function useFeed(subject: Subject): [Feed, Snapshot] {
  const [feed] = useState(() => new Feed(call, subject));
  return [feed, useSyncExternalStore(feed.subscribe, feed.snapshot)];
}
