// A run's open approvals and stage gates, under its diff, so that a reviewer decides without leaving it.

import { FlaskConical } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import type { RunView } from '../protocol/generated';
import { Badge } from '../ui/Status';
import { Decision } from './Decision';
import { frame } from './frame';
import css from './Gate.module.css';
import { ConfinementBadge, VerificationBadge } from './labels';
import { useT } from './messages';
import { landingWords, merging, projectsAt, verificationAt } from './scope';

const StageBar = lazy(async () => ({ default: (await import('../stages/StageBar')).StageBar }));
const VerdictBadge = lazy(async () => ({ default: (await import('../stages/ReviewFold')).VerdictBadge }));
const GoalBadge = lazy(async () => ({ default: (await import('../record/Goal')).GoalBadge }));

export function ReviewBar({ run }: { run: RunView }): ReactNode {
  const t = useT();
  // A gate of a run that it started is about other changes than these.
  const gates = run.gates.filter(
    (it) => it.run === run.id && (it.kind === 'approval' || it.kind === 'stage'),
  );
  if (gates.length === 0) return null;
  return (
    <section className={css.bar} aria-label={t('reviewBar')}>
      {gates.map((gate) => {
        if (gate.kind === 'stage') {
          return (
            <div key={gate.id} className={css.footer} {...frame(gate)}>
              <Suspense>
                <StageBar run={run} gate={gate} />
              </Suspense>
            </div>
          );
        }
        const bases = new Set(projectsAt(run, gate).flatMap(({ base }) => base ?? []));
        const editsTests = projectsAt(run, gate).some(({ changes }) => changes?.tests.length);
        return (
          <div key={gate.id} className={css.footer} {...frame(gate)}>
            <Decision run={run} gate={gate}>
              {gate.lane && <strong>{gate.lane}</strong>}
              {run.record?.result?.status && (
                <Suspense>
                  <GoalBadge status={run.record.result.status} />
                </Suspense>
              )}
              <VerificationBadge verification={verificationAt(run, gate)} />
              {run.review && (
                <Suspense>
                  <VerdictBadge review={run.review} />
                </Suspense>
              )}
              <ConfinementBadge confinement={run.confinement} />
              {editsTests && (
                <Badge tone="warn" icon={FlaskConical}>
                  {t('editsTests')}
                </Badge>
              )}
              {merging(run, gate) !== 'never' && (
                <span className="truncate">
                  {t(landingWords(run))} <code>{[...bases].join(', ')}</code>
                </span>
              )}
            </Decision>
          </div>
        );
      })}
    </section>
  );
}
