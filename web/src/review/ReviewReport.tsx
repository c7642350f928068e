import type { ReactNode } from 'react';
import type { RunView } from '../protocol/generated';

export function ReviewReport({ run }: { run: RunView }): ReactNode {
  return run.review?.verdict;
}
