import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
export function Markdown({ text }: { text: string }): ReactNode {
  return text;
}
