// An agent doubts the contract. The person answers it, has the contract changed, or picks how to go on.

import { MessageCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { offers } from '../hosts/here';
import type { GateView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { useRun } from '../protocol/watches';
import { control } from '../runs/control';
import { Button } from '../ui/Button';
import { useAnswer, useDraft } from './answer';
import { Buttons } from './Buttons';
import css from './Gate.module.css';
import { useT } from './messages';
import { usePhrase } from './phrases';
import { Prose } from './Prose';
import { Reply } from './Reply';
import { chooser } from './Requests';

export function Doubt({ gate }: { gate: GateView }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const run = useRun(gate.run).data;
  const [draft, edit] = useDraft(gate);
  const answer = useAnswer(gate);
  const choose = chooser(answer);
  const say = useAction(async (message: string) => {
    if (run && (await control(run, { type: 'say', message, lane: gate.lane })))
      edit({ open: null, question: '' });
  });
  const contract = run?.stages.find(({ contract }) => contract);
  const message = draft.note.trim();
  const close = () => edit({ open: null });
  return (
    // Its buttons fill a phone's screen, so they must not stick over the doubt.
    <div>
      <div className={css.body}>
        <Prose text={gate.detail} />
      </div>
      <div className={css.footer}>
        {draft.open === 'question' ? (
          <Reply
            label={t('answerDoubt')}
            value={draft.question}
            onChange={(question) => edit({ question })}
            action={t('answer')}
            busy={say.isPending}
            onSubmit={() => say.mutate(draft.question.trim())}
            onClose={close}
          />
        ) : draft.open === 'note' ? (
          <Reply
            label={t('amend')}
            value={draft.note}
            onChange={(note) => edit({ note })}
            hint={contract && t('amendHint', { stage: phrase(contract.title) })}
            action={t('sendBack')}
            ready
            busy={answer.isPending}
            onSubmit={() =>
              answer.mutate(message ? { type: 'send_back', message } : { type: 'text', text: 'back' })
            }
            onClose={close}
          />
        ) : (
          <Buttons>
            {offers(run, 'say') && (
              <Button look="quiet" icon={MessageCircle} onClick={() => edit({ open: 'question' })}>
                {t('answer')}
              </Button>
            )}
            <span className="spacer wide-only" />
            {gate.choices.toReversed().map(({ id, label }) => (
              <Button
                key={id}
                look={id === gate.choices[0]?.id ? 'primary' : 'plain'}
                {...choose(id)}
                {...(id === 'back' && { onClick: () => edit({ open: 'note' }) })}
              >
                {phrase(label)}
              </Button>
            ))}
          </Buttons>
        )}
      </div>
    </div>
  );
}
