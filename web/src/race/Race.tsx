import type { ReactNode } from 'react';
import type { RunView } from '../protocol/generated';

export function Race({ run }: { run: RunView }): ReactNode {
  return run.entrants.map(({ name }) => name).join(', ');
}
