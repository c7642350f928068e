// A review's findings on a run's changes.

import { useMemo } from 'react';
import type { Finding, PlaceId } from '../protocol/generated';
import { useRun } from '../protocol/watches';
import { mustFix } from '../review/choice';
import { idOf } from './entries';

export function toneOf(findings: Finding[]): 'bad' | 'warn' {
  return findings.some(mustFix) ? 'bad' : 'warn';
}

/** By the id of their file. The map stays the same while the run changes in other ways. */
export function useFindings(of: PlaceId): ReadonlyMap<string, Finding[]> {
  const text = JSON.stringify(useRun(of.startsWith('r') ? of : null).data?.review?.findings ?? []);
  return useMemo(
    () => Map.groupBy(JSON.parse(text) as Finding[], ({ project, file }) => idOf(project ?? '', file)),
    [text],
  );
}
