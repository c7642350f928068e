// Sends the chosen findings, a message and the line comments to the stage that wrote the code.

import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { clearComments, feedbackText, notes, useComments } from '../changes/comments';
import { usePhrase } from '../gates/phrases';
import type { RunView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { control } from '../runs/control';
import { Button } from '../ui/Button';
import { TextArea } from '../ui/Field';
import { isSubmit } from '../ui/keys';
import { toast } from '../ui/toast';
import { useChoice } from './choice';
import { useT } from './messages';
import css from './Review.module.css';

/** `children` stand before the message. */
export function FixBar({ run, children }: { run: RunView; children?: ReactNode }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const { fixer, chosen, forget } = useChoice(run);
  const all = useComments(run.id);
  // Only the lanes that get a finding hear the message, so comments on other projects wait.
  const findings = run.review?.findings.filter(({ number }) => chosen.includes(number)) ?? [];
  const comments = all.filter(
    ({ project }) => fixer?.scope === 'root' || findings.some((it) => it.project === project),
  );
  const [note, setNote] = notes.useRecord(run.id);
  const stage = phrase(fixer?.title ?? '');
  const sending = useAction(async () => {
    const message = feedbackText(comments, note) || null;
    if (!(await control(run, { type: 'fix', findings: chosen, message }))) return;
    clearComments(run.id, comments);
    setNote(null);
    forget();
    toast.success(t('sent', { count: chosen.length, stage }));
  });
  if (!fixer) return null;
  const send = () => chosen.length > 0 && !sending.isPending && sending.mutate();
  return (
    <div role="group" aria-label={t('fixBar')} className={css.bar}>
      <span className="dim figures">
        {t('chosen', { count: chosen.length })}
        {comments.length > 0 && ` · ${t('comments', { count: comments.length })}`}
      </span>
      {children && <span className="wide-only">{children}</span>}
      <TextArea
        rows={1}
        aria-label={t('message')}
        placeholder={t('message')}
        value={note}
        onChange={(event) => setNote(event.target.value || null)}
        onKeyDown={(event) => isSubmit(event) && send()}
      />
      <Button
        look="primary"
        icon={Wrench}
        disabled={chosen.length === 0}
        busy={sending.isPending}
        onClick={send}
      >
        {t('send', { stage })}
      </Button>
    </div>
  );
}
