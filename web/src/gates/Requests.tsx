// Two kinds of gate: an agent's permission, and a choice of how to go on.

import { Check, GitCommitHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { may } from '../hosts/here';
import type { Answer, GateView } from '../protocol/generated';
import { Button } from '../ui/Button';
import { useAnswer, useDraft } from './answer';
import { Buttons } from './Buttons';
import css from './Gate.module.css';
import { useT } from './messages';
import { Intent, Output } from './Output';
import { usePhrase } from './phrases';
import { Reply } from './Reply';

/** The props of a button that answers with a choice. */
export function chooser(
  answer: ReturnType<typeof useAnswer>,
): (text: string) => { disabled: boolean; busy: boolean; onClick: () => void } {
  const sent: Answer | undefined = answer.isPending ? answer.variables : undefined;
  return (text: string) => ({
    disabled: answer.isPending || !may('gates'),
    busy: sent?.type === 'text' && sent.text === text,
    onClick: () => answer.mutate({ type: 'text', text }),
  });
}

export function Permission({ gate }: { gate: GateView }): ReactNode {
  const t = useT();
  const [draft, edit] = useDraft(gate);
  const answer = useAnswer(gate);
  const choose = chooser(answer);
  return (
    <>
      {gate.detail && (
        <div className={css.body}>
          <Intent text={gate.detail} label={t('details')} />
        </div>
      )}
      <div className={css.footer}>
        {draft.open ? (
          <Reply
            label={t('reason')}
            value={draft.note}
            onChange={(note) => edit({ note })}
            action={t('deny')}
            look="danger"
            busy={answer.isPending}
            onSubmit={() => answer.mutate({ type: 'send_back', message: draft.note.trim() })}
            onClose={() => edit({ open: null })}
          />
        ) : (
          <Buttons>
            <Button look="quiet" onClick={() => edit({ open: 'note' })}>
              {t('denyWithReason')}
            </Button>
            <span className="spacer wide-only" />
            <Button {...choose('deny')}>{t('deny')}</Button>
            {gate.choices.some(({ id }) => id === 'always') && (
              <Button {...choose('always')}>{t('always')}</Button>
            )}
            <Button look="primary" icon={Check} {...choose('allow')}>
              {t('allow')}
            </Button>
          </Buttons>
        )}
      </div>
    </>
  );
}

export function Setback({ gate }: { gate: GateView }): ReactNode {
  const t = useT();
  const phrase = usePhrase();
  const [draft, edit] = useDraft(gate);
  const answer = useAnswer(gate);
  const choose = chooser(answer);
  // A commit hook may have refused the message.
  const takesMessage = gate.title === 'The work cannot land yet';
  return (
    <>
      {gate.detail && (
        <div className={css.body}>
          {gate.kind !== 'failure' ? (
            <p className={css.words}>{phrase(gate.detail)}</p>
          ) : (
            <Output tail text={phrase(gate.detail)} label={t('details')} />
          )}
        </div>
      )}
      <div className={css.footer}>
        {draft.open ? (
          <Reply
            label={t('commitMessage')}
            value={draft.message}
            onChange={(message) => edit({ message })}
            action={t('withMessage')}
            busy={answer.isPending}
            onSubmit={() =>
              answer.mutate({ type: 'approve', anyway: false, digest: null, message: draft.message })
            }
            onClose={() => edit({ open: null })}
          />
        ) : (
          <Buttons>
            {takesMessage && (
              <Button look="quiet" icon={GitCommitHorizontal} onClick={() => edit({ open: 'message' })}>
                {t('editMessage')}
              </Button>
            )}
            {gate.choices.toReversed().map(({ id, label }) => (
              <Button key={id} look={id === gate.choices[0]?.id ? 'primary' : 'plain'} {...choose(id)}>
                {phrase(label)}
              </Button>
            ))}
          </Buttons>
        )}
      </div>
    </>
  );
}
