// The body of a gate at which a person agrees to something, such as a plan, or sends it back.

import { Check, CornerUpLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAnswer, useDraft } from '../gates/answer';
import { Buttons } from '../gates/Buttons';
import gateCss from '../gates/Gate.module.css';
import { useT as useGateWords } from '../gates/messages';
import { usePhrase } from '../gates/phrases';
import { Prose } from '../gates/Prose';
import { Reply } from '../gates/Reply';
import type { GateView } from '../protocol/generated';
import { Button } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { useT } from './messages';
import './phrases';
import css from './Record.module.css';

export function Confirmation({ gate }: { gate: GateView }): ReactNode {
  const [t, gateWords, phrase] = [useT(), useGateWords(), usePhrase()];
  return (
    <>
      {gate.detail.trim() && (
        <div className={gateCss.body}>
          <div className={css.document} role="group" aria-label={gateWords('details')} tabIndex={0}>
            <Prose text={phrase(gate.detail)} />
          </div>
        </div>
      )}
      <Consent gate={gate} action={t('agree')} back={gateWords('sendBack')} />
    </>
  );
}

interface Props {
  gate: GateView;
  action: string;
  /** The answer, in place of a plain approval. */
  text?: string;
  back: string;
}

export function Consent({ gate, action, text, back }: Props): ReactNode {
  const [t, gateWords] = [useT(), useGateWords()];
  const [draft, edit] = useDraft(gate);
  const answer = useAnswer(gate);
  const note = draft.note.trim();
  const agree = async () => {
    if (note && !(await confirm({ title: t('unsentTitle'), text: t('unsentText'), action }))) return;
    answer.mutate(text ? { type: 'text', text } : { type: 'approve', anyway: false, digest: null });
  };
  return (
    <div className={gateCss.footer}>
      {draft.open ? (
        <Reply
          label={gateWords('note')}
          value={draft.note}
          onChange={(note) => edit({ note })}
          action={back}
          busy={answer.isPending}
          onSubmit={() => answer.mutate({ type: 'send_back', message: note })}
          onClose={() => edit({ open: null })}
        />
      ) : (
        <Buttons>
          <span className={gateCss.lead}>{text && <code>{text}</code>}</span>
          {gate.actions.includes('send-back') && (
            <Button icon={CornerUpLeft} onClick={() => edit({ open: 'note' })}>
              {back}
            </Button>
          )}
          <Button look="primary" icon={Check} busy={answer.isPending} onClick={() => void agree()}>
            {action}
          </Button>
        </Buttons>
      )}
    </div>
  );
}
