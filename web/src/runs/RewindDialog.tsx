// Takes a run back to a step or a stage, with a message for its agent.

import type { ReactNode } from 'react';
import { useState } from 'react';
import { usePhrase } from '../gates/phrases';
import type { RunView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { records } from '../state/records';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Field, TextArea } from '../ui/Field';
import { isSubmit } from '../ui/keys';
import { Picker } from '../ui/Menu';
import { Failure } from '../ui/States';
import { canRewindTo, control } from './control';
import { useT } from './messages';
import css from './Run.module.css';
import { useStepTitle } from './StepFacts';

const drafts = records('rewind', 1, '');

export function RewindDialog({
  run,
  first,
  close,
}: {
  run: RunView;
  first?: string;
  close: () => void;
}): ReactNode {
  const t = useT();
  const [titleOf, phrase] = [useStepTitle(), usePhrase()];
  const reached = [
    ...new Map(run.steps.filter((it) => canRewindTo(run, it)).map((it) => [it.id, it])).values(),
  ];
  const stages = run.stages.filter((it) => canRewindTo(run, it));
  const isStage = stages.some(({ id }) => !first || id === first);
  const options = isStage
    ? stages.map(({ id, title }) => ({ value: id, label: phrase(title) }))
    : reached.map((it) => ({ value: it.id, label: it.id, detail: titleOf(it) }));
  const usual = isStage ? stages.at(-1) : (reached.findLast(({ kind }) => kind === 'agent') ?? reached[0]);
  const [step, setStep] = useState(first ?? usual?.id ?? '');
  const label = t(isStage ? 'stage' : 'step');
  const [message, setMessage] = drafts.useRecord(run.id);
  const send = useAction(
    async () => {
      if (!(await control(run, { type: 'rewind', step, message: message.trim() || null }))) return;
      setMessage(null);
      close();
    },
    { inline: true },
  );
  const submit = () => send.isPending || send.mutate();
  return (
    <Dialog
      title={t(isStage ? 'rollBackTitle' : 'rewindTitle')}
      description={t(isStage ? 'rollBackText' : 'rewindText')}
      onClose={close}
      onSubmit={submit}
      actions={
        <Button type="submit" look="primary" busy={send.isPending}>
          {t(isStage ? 'rollBack' : 'rewind')}
        </Button>
      }
    >
      <div className={css.pickers}>
        <span className="dim">{label}</span>
        <Picker label={label} value={step} options={options} onChange={setStep} />
      </div>
      <Field label={t('rewindMessage')}>
        <TextArea
          autoFocus
          value={message}
          onChange={(event) => setMessage(event.target.value || null)}
          onKeyDown={(event) => isSubmit(event) && submit()}
        />
      </Field>
      {send.error && <Failure error={send.error} />}
    </Dialog>
  );
}
