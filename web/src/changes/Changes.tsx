import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** It fills a Page. `?project=&path=` in the address names a file to go to. */
export function Changes(_: { of: P.PlaceId }): ReactNode {
  return null;
}
