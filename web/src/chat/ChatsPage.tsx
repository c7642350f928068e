import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
export function ChatsPage(): ReactNode {
  return null;
}
