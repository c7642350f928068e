// A stage's gate under the run's diff.

import type { ReactNode } from 'react';
import { useComments } from '../changes/comments';
import { useRecipients } from '../changes/recipient';
import { usePhrase } from '../gates/phrases';
import type { GateView, RunView } from '../protocol/generated';
import { useChoice } from '../review/choice';
import { VerdictBadge } from './ReviewFold';
import { StageAnswers } from './StageAnswers';

export function StageBar({ run, gate }: { run: RunView; gate: GateView }): ReactNode {
  const phrase = usePhrase();
  const comments = useComments(run.id);
  const canComment = !!useRecipients(run.id, comments)?.length;
  const hasFindings = useChoice(run).chosen.length > 0;
  return (
    <StageAnswers run={run} gate={gate} yields={hasFindings || (canComment && comments.length > 0)}>
      <strong className="truncate">{phrase(gate.title)}</strong>
      {run.review?.stage === gate.step && <VerdictBadge review={run.review} />}
    </StageAnswers>
  );
}
