// The body of a gate at which an agent or a workflow asks a question.

import type { ReactNode } from 'react';
import { may } from '../hosts/here';
import type { GateView } from '../protocol/generated';
import '../record/phrases';
import { Button } from '../ui/Button';
import { Badge } from '../ui/Status';
import { useAnswer, useDraft } from './answer';
import { Unanswerable } from './Buttons';
import css from './Gate.module.css';
import { useT } from './messages';
import { usePhrase } from './phrases';
import { Prose, Ticked } from './Prose';
import { Reply } from './Reply';
import { chooser } from './Requests';

export function Question({ gate }: { gate: GateView }): ReactNode {
  const t = useT();
  const phrase = usePhrase();
  const [draft, edit] = useDraft(gate);
  const answer = useAnswer(gate);
  const choose = chooser(answer);
  // Numbered options are an agent's or a workflow's own words, and only such a question takes any other answer.
  const isOpenEnded = gate.choices.every(({ id }) => /^\d+$/.test(id));
  // Without a default, an approval would take the first option.
  const recommends = isOpenEnded && gate.actions.includes('approve') && gate.default === undefined;
  const isDefaultApart = gate.default !== undefined && gate.choices.every((it) => it.label !== gate.default);
  const label = isOpenEnded
    ? gate.choices.length > 0 || isDefaultApart
      ? 'ownAnswer'
      : 'yourAnswer'
    : 'note';
  return (
    <div className={css.body}>
      {gate.detail && <Prose text={gate.session ? gate.detail : phrase(gate.detail)} />}
      {(gate.choices.length > 0 || isDefaultApart) && (
        <div className={css.options}>
          {gate.choices.map(({ id, label }, index) => (
            // The daemon tries a text as an option's words before it tries it as a number.
            <Button key={id} {...choose(isOpenEnded && label.trim() ? label : id)}>
              <span>
                <Ticked text={isOpenEnded && gate.session ? label : phrase(label)} />
              </span>
              {recommends && index === 0 && <Badge tone="good">{t('recommended')}</Badge>}
              {label === gate.default && <Badge tone="good">{t('default')}</Badge>}
            </Button>
          ))}
          {isDefaultApart && (
            // An empty answer stands for the default, which as a text might pass for an option's number.
            <Button {...choose('')}>
              <span>{gate.default || t('noAnswer')}</span>
              <Badge tone="good">{t('default')}</Badge>
            </Button>
          )}
        </div>
      )}
      {!may('gates') && <Unanswerable />}
      {may('gates') && (isOpenEnded || gate.actions.includes('send-back')) && (
        <Reply
          label={t(label)}
          value={draft.note}
          onChange={(note) => edit({ note })}
          action={t(isOpenEnded ? 'answer' : 'sendBack')}
          busy={answer.isPending}
          onSubmit={() =>
            answer.mutate(
              isOpenEnded ? { type: 'text', text: draft.note } : { type: 'send_back', message: draft.note },
            )
          }
        />
      )}
    </div>
  );
}
