import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
/** It fills a Page. `?project=&path=` in the address names the file to show. */
export function Files(_: { of: P.PlaceId }): ReactNode {
  return null;
}
