// What follows the last stage: the run's figures, its approval or how it ended, the evidence and the review.

import type { ReactNode } from 'react';
import { Evidence } from '../gates/Evidence';
import { GateCard } from '../gates/GateCard';
import type { RunView } from '../protocol/generated';
import { useT as useRunWords } from '../runs/messages';
import css from '../runs/Run.module.css';
import { Summary } from '../runs/Summary';
import { Section, Sheet } from '../ui/Page';
import { useT } from './messages';
import { Report } from './ReviewFold';

export function Result({ run, isPresent }: { run: RunView; isPresent: boolean }): ReactNode {
  const [t, runWords] = [useT(), useRunWords()];
  const gates = isPresent ? run.gates : [];
  // An approval's card has the evidence and the review.
  const isReviewed = gates.some(({ kind }) => kind === 'approval');
  const hasEvidence = run.projects.some(
    ({ evidence, changes }) => evidence.length > 0 || changes?.file_count,
  );
  return (
    <Sheet>
      <div className={css.top}>
        <Summary run={run} hasVerdicts={isReviewed || hasEvidence} />
        {gates.map((gate) => (
          <GateCard key={gate.id} gate={gate} />
        ))}
      </div>
      {!isReviewed && hasEvidence && (
        <Section title={runWords('evidence')}>
          <Evidence run={run} />
        </Section>
      )}
      {!isReviewed && run.review && (
        <Section title={t('review')}>
          <Report run={run} />
        </Section>
      )}
    </Sheet>
  );
}
