// Takes a run back to a step, with a message for its agent.

import type { ReactNode } from 'react';
import { useState } from 'react';
import type { RunView, StepView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { records } from '../state/records';
import { Button } from '../ui/Button';
import { Dialog, show } from '../ui/Dialog';
import { Field, TextArea } from '../ui/Field';
import { isSubmit } from '../ui/keys';
import { Picker } from '../ui/Menu';
import { Failure } from '../ui/States';
import { control } from './control';
import { useT } from './messages';
import css from './Run.module.css';
import { useStepTitle } from './StepFacts';

const drafts = records('rewind', 1, '');

export function canRewindTo(run: RunView, { status }: StepView): boolean {
  return run.actions.includes('rewind') && status !== 'pending' && status !== 'stale';
}

export function rewind(run: RunView, step?: string): void {
  void show((close) => <RewindDialog run={run} first={step} close={() => close()} />);
}

function RewindDialog({ run, first, close }: { run: RunView; first?: string; close: () => void }): ReactNode {
  const t = useT();
  const titleOf = useStepTitle();
  const reached = [
    ...new Map(run.steps.filter((it) => canRewindTo(run, it)).map((it) => [it.id, it])).values(),
  ];
  const [step, setStep] = useState(
    first ?? (reached.findLast(({ kind }) => kind === 'agent') ?? reached[0])?.id ?? '',
  );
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
      title={t('rewindTitle')}
      description={t('rewindText')}
      onClose={close}
      onSubmit={submit}
      actions={
        <Button type="submit" look="primary" busy={send.isPending}>
          {t('rewind')}
        </Button>
      }
    >
      <div className={css.pickers}>
        <span className="dim">{t('step')}</span>
        <Picker
          label={t('step')}
          value={step}
          options={reached.map((it) => ({ value: it.id, label: it.id, detail: titleOf(it) }))}
          onChange={setStep}
        />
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
