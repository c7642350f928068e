// What a person can do at a stage's gate: go on, send the work back, or ask first.

import { ArrowRight, CornerUpLeft, MessageCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { clearComments, feedbackText, useComments } from '../changes/comments';
import { drafts } from '../chat/drafts';
import { useAnswer, useDraft } from '../gates/answer';
import { Unanswerable } from '../gates/Buttons';
import { Asking } from '../gates/Decision';
import css from '../gates/Gate.module.css';
import { useT as useGateWords } from '../gates/messages';
import { usePhrase } from '../gates/phrases';
import { Reply } from '../gates/Reply';
import { may } from '../hosts/here';
import type { GateView, RunView } from '../protocol/generated';
import { Button } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Badge } from '../ui/Status';
import { useHandover } from './handover';
import { useT } from './messages';

interface Props {
  run: RunView;
  gate: GateView;
  /** A bar above has feedback ready, and is the one way to send it. */
  yields?: boolean;
  /** Shown before the buttons. */
  children?: ReactNode;
}

export function StageAnswers({ run, gate, yields, children }: Props): ReactNode {
  const [t, gateWords, phrase] = [useT(), useGateWords(), usePhrase()];
  const [draft, edit] = useDraft(gate);
  const { briefs, edits, forget } = useHandover(gate);
  const comments = useComments(run.id);
  const answer = useAnswer(gate, ({ type }) =>
    type === 'next' ? forget() : clearComments(run.id, comments),
  );
  const titleOf = (id?: string | null) => phrase(run.stages.find((it) => it.id === id)?.title ?? '');
  const [to, backTo] = [titleOf(gate.handover?.to), titleOf(gate.handover?.back_to)];
  const anyway = gate.actions.includes('approve-anyway');
  const isContract = run.stages.some(({ id, contract }) => contract && id === gate.step);
  const canSendBack = gate.actions.includes('send-back');
  const isWanting = anyway || (canSendBack && run.verification === 'failed');
  const hasFeedback = canSendBack && (comments.length > 0 || draft.note.trim() !== '');
  const isAllSkipped = briefs.length > 0 && briefs.every(({ skip }) => skip);
  const action = anyway ? t('nextAnyway') : to ? t('nextTo', { title: to }) : t('next');

  const next = async () => {
    const hasFollowUp = drafts.get(run.id).text.trim() !== '';
    const text = [
      anyway && t(isContract ? 'noContractText' : 'anywayText'),
      hasFeedback && t('unsentText'),
      hasFollowUp && t('unsentFollowUp'),
    ]
      .filter(Boolean)
      .join('\n\n');
    const title = t(anyway ? (isContract ? 'noContractTitle' : 'anywayTitle') : 'unsentTitle');
    if (text && !(await confirm({ title, text, action, danger: anyway }))) return;
    answer.mutate({ type: 'next', note: edits.note ?? null, briefs, anyway });
  };

  if (!may('gates')) return <Unanswerable>{children}</Unanswerable>;
  if (draft.open === 'question') return <Asking run={run} gate={gate} />;
  if (draft.open === 'note' && canSendBack) {
    const hint = [
      backTo && t('goesTo', { title: backTo }),
      comments.length > 0 && gateWords('comments', { count: comments.length }),
    ];
    return (
      <Reply
        label={gateWords('note')}
        value={draft.note}
        onChange={(note) => edit({ note })}
        hint={hint.filter(Boolean).join(' ')}
        action={gateWords('sendBack')}
        ready={hasFeedback}
        busy={answer.isPending}
        onSubmit={() => answer.mutate({ type: 'send_back', message: feedbackText(comments, draft.note) })}
        onClose={() => edit({ open: null })}
      />
    );
  }
  return (
    <div className={css.buttons}>
      {isAllSkipped ? (
        <span className={css.lead} role="alert">
          {t('allSkipped')}
        </span>
      ) : (
        children && <span className={css.lead}>{children}</span>
      )}
      <Button look="quiet" icon={MessageCircle} onClick={() => edit({ open: 'question' })}>
        {gateWords('ask')}
      </Button>
      {canSendBack && !yields && (
        <Button
          look={isWanting ? 'primary' : 'plain'}
          icon={CornerUpLeft}
          onClick={() => edit({ open: 'note' })}
        >
          {gateWords('sendBack')}
          {comments.length > 0 && <Badge tone="accent">{comments.length}</Badge>}
        </Button>
      )}
      <Button
        look={anyway ? 'danger' : yields || isWanting ? 'plain' : 'primary'}
        icon={ArrowRight}
        disabled={isAllSkipped}
        busy={answer.isPending}
        onClick={() => void next()}
      >
        {action}
      </Button>
    </div>
  );
}
