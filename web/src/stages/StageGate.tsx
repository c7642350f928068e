// The card of a stage that has done its work: what it made, and what Next hands on.

import type { ReactNode } from 'react';
import { Evidence } from '../gates/Evidence';
import gateCss from '../gates/Gate.module.css';
import { VerificationBadge } from '../gates/labels';
import { usePhrase } from '../gates/phrases';
import { Prose } from '../gates/Prose';
import { useFreshRun } from '../gates/useFreshRun';
import { useCommon } from '../i18n/common';
import type { GateView, RunView } from '../protocol/generated';
import { Button } from '../ui/Button';
import { Checkbox, TextArea } from '../ui/Field';
import { Fold } from '../ui/Fold';
import { Loaded } from '../ui/States';
import { Badge, LineCounts } from '../ui/Status';
import { Document } from './Document';
import { useHandover } from './handover';
import { useT } from './messages';
import { ReviewFold } from './ReviewFold';
import { StageAnswers } from './StageAnswers';
import css from './StageGate.module.css';

/** More would leave the lanes no room, and so are folded into one line. */
const MOST_BRIEFS = 3;

export function StageGate({ gate }: { gate: GateView }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  return (
    <Loaded from={useFreshRun(gate.run)} rows={2}>
      {(run) => (
        <>
          <div className={gateCss.body}>
            {gate.detail && <Prose text={phrase(gate.detail)} />}
            <div className={css.folds}>
              {run.documents
                .filter(({ stage, contract }) => stage === gate.step || contract)
                .map((it) => (
                  <Fold
                    key={it.path}
                    title={t('document')}
                    marks={it.contract && <Badge tone="accent">{t('contract')}</Badge>}
                    detail={it.path}
                  >
                    <Document run={run.id} document={it} />
                  </Fold>
                ))}
              {run.review?.stage === gate.step && <ReviewFold run={run} review={run.review} />}
              <Work run={run} />
              <Handover gate={gate} />
            </div>
          </div>
          <div className={gateCss.footer}>
            <StageAnswers run={run} gate={gate} />
          </div>
        </>
      )}
    </Loaded>
  );
}

function Work({ run }: { run: RunView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const sum = (key: 'file_count' | 'added' | 'removed') =>
    run.projects.reduce((sum, { changes }) => sum + (changes?.[key] ?? 0), 0);
  if (sum('file_count') === 0 && run.verification === 'unverified') return null;
  // Checks that pass on the base prove no work.
  const isIdle = sum('file_count') === 0 && run.verification === 'verified';
  const marks = isIdle ? (
    <Badge tone="warn">{t('noChange')}</Badge>
  ) : (
    <>
      <VerificationBadge verification={run.verification} />
      <LineCounts added={sum('added')} removed={sum('removed')} />
    </>
  );
  return (
    <Fold
      title={common('changes')}
      marks={marks}
      detail={isIdle ? undefined : common('files', { count: sum('file_count') })}
    >
      <Evidence run={run} />
    </Fold>
  );
}

function Handover({ gate }: { gate: GateView }): ReactNode {
  const t = useT();
  const { note, briefs, edits, setNote, setBrief } = useHandover(gate);
  if (!gate.handover?.to) return null;
  const skipped = briefs.flatMap(({ project, skip }) => (skip ? project : [])).join(', ');
  const lines = briefs.map(({ project, text, skip }) => (
    <Editable
      key={project}
      label={t('brief', { project })}
      text={text}
      isEdited={edits.briefs.some((it) => it.project === project && it.text !== undefined)}
      onChange={(text) => setBrief(project, { text })}
    >
      {briefs.length > 1 && (
        <span className={css.skip}>
          <Checkbox
            hideLabel
            label={t('skipProject', { project })}
            checked={skip}
            onChange={(skip) => setBrief(project, { skip })}
          />
          <span aria-hidden onClick={() => setBrief(project, { skip: !skip })}>
            {t('skip')}
          </span>
        </span>
      )}
    </Editable>
  ));
  return (
    <>
      <Editable
        label={t('note')}
        example={t('noteExample')}
        text={note}
        isEdited={edits.note !== undefined}
        onChange={setNote}
      />
      {briefs.length > MOST_BRIEFS ? (
        <Fold
          title={t('briefs', { count: briefs.length })}
          detail={skipped && t('skippedLanes', { names: skipped })}
        >
          {lines}
        </Fold>
      ) : (
        lines
      )}
    </>
  );
}

interface EditableProps {
  label: string;
  example?: string;
  text: string;
  isEdited: boolean;
  onChange: (text: string | undefined) => void;
  children?: ReactNode;
}

function Editable({ label, example, text, isEdited, onChange, children }: EditableProps): ReactNode {
  const t = useT();
  const marks = isEdited && <Badge tone="accent">{t('edited')}</Badge>;
  return (
    <Fold title={label} detail={text || example} marks={marks} action={children}>
      <TextArea
        autoFocus
        aria-label={label}
        placeholder={example}
        value={text}
        onChange={({ target }) => onChange(target.value)}
      />
      {isEdited && (
        <Button small look="quiet" onClick={() => onChange(undefined)}>
          {t('reset')}
        </Button>
      )}
    </Fold>
  );
}
