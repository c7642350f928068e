// The body of a gate at which a chat's agent proposes a run. Nothing starts until a person says so.

import { Play, SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAnswer, useDraft } from '../gates/answer';
import { Buttons } from '../gates/Buttons';
import gateCss from '../gates/Gate.module.css';
import { Reply } from '../gates/Reply';
import type { GateView } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { Button } from '../ui/Button';
import { launchRun } from './launch';
import css from './Launch.module.css';
import { useT } from './messages';
import { usePlan } from './plan';
import { Preview } from './Preview';

/** The detail ends with the plan, for clients that cannot draw it. */
const PLAN_IN_WORDS = /^(.*)\n\nIn \/.*$/s;

export function Proposal({ gate }: { gate: GateView }): ReactNode {
  const t = useT();
  const [draft, edit] = useDraft(gate);
  const answer = useAnswer(gate);
  const chat = useOverview().data?.chats.find(({ id }) => id === gate.session);
  const { proposal } = gate;
  const plan = usePlan(proposal && { ...proposal, dirty: 'omit' }, proposal?.task || undefined).data?.preview;
  if (!proposal) return null;
  const sent = answer.isPending ? answer.variables.type : null;
  const adjust = async () => {
    const workspace = proposal.workspace ?? chat?.workspace ?? undefined;
    const run = await launchRun({ workspace, chat: proposal.chat ?? chat?.id, proposal });
    if (run) answer.mutate({ type: 'text', text: run.id });
  };
  return (
    <>
      <div className={gateCss.body}>
        <div role="region" aria-label={t('proposed')} tabIndex={0} className={css.proposed}>
          <p className={gateCss.words}>
            {plan ? gate.detail.replace(PLAN_IN_WORDS, '$1').trim() : gate.detail}
          </p>
          {plan && <Preview plan={plan} listsStages />}
        </div>
      </div>
      <div className={gateCss.footer}>
        {draft.open ? (
          <Reply
            label={t('feedback')}
            value={draft.note}
            onChange={(note) => edit({ note })}
            action={t('sendFeedback')}
            busy={answer.isPending}
            onSubmit={() => answer.mutate({ type: 'send_back', message: draft.note.trim() })}
            onClose={() => edit({ open: null })}
          />
        ) : (
          <Buttons>
            <Button
              look="quiet"
              disabled={!!sent}
              onClick={() => answer.mutate({ type: 'text', text: 'deny' })}
            >
              {t('decline')}
            </Button>
            <Button look="quiet" disabled={!!sent} onClick={() => edit({ open: 'note' })}>
              {t('giveFeedback')}
            </Button>
            <span className="spacer wide-only" />
            <Button needs="full" icon={SlidersHorizontal} disabled={!!sent} onClick={() => void adjust()}>
              {t('adjust')}
            </Button>
            <Button
              look="primary"
              icon={Play}
              disabled={!!sent}
              busy={sent === 'approve'}
              onClick={() => answer.mutate({ type: 'approve', anyway: false, digest: null })}
            >
              {t('asProposed')}
            </Button>
          </Buttons>
        )}
      </div>
    </>
  );
}
