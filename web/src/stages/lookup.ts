// What the parts of a staged run are called, and which of them is the present one.

import type { Lens, RunView, StageView } from '../protocol/generated';
import { useT } from './messages';

/** A stage, or `null` for what follows the last: the checks, the approval and the landing. */
export function presentStage(run: RunView): StageView | null {
  const isOver = run.stages.every(({ status }) => status === 'done' || status === 'skipped');
  if (isOver && run.gates.every(({ kind }) => kind !== 'stage')) return null;
  return run.stages.find(({ id }) => id === run.ribbon?.stage) ?? null;
}

export function isReused({ workers }: StageView): boolean {
  const ran = workers.filter(({ status }) => status !== 'skipped');
  return ran.length > 0 && ran.every(({ reused }) => reused);
}

/** A project keeps its own name. */
export function useLaneName(stage: StageView): (lane: string) => string {
  const t = useT();
  return (lane) => (stage.lenses.includes(lane as Lens) ? t(`lens.${lane as Lens}`) : lane);
}
