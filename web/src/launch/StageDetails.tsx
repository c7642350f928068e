// All that a launch can change of one stage, but for its agent.

import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { TierPicker } from '../chat/pickers';
import { usePhrase } from '../gates/phrases';
import type { StageChoice, Worker } from '../protocol/generated';
import { LENSES, useT as useReviewT } from '../review/messages';
import { Button } from '../ui/Button';
import { Checkbox, Segments } from '../ui/Field';
import { useT } from './messages';
import css from './Stages.module.css';
import { lanesOf, resolved, type Stage, toggled, usesProjects, writes } from './tailoring';
import { WorkerPickers } from './WorkerPickers';

interface Props {
  stage: Stage;
  projects: string[];
  /** The stage's own, which its lanes inherit. */
  worker: Worker;
  onChange: (change: Partial<StageChoice>) => void;
  onUp?: () => void;
  onDown?: () => void;
}

export function StageDetails({ stage, projects, worker, onChange, onUp, onDown }: Props): ReactNode {
  const [t, review, phrase] = [useT(), useReviewT(), usePhrase()];
  const { lenses, choice } = stage;
  const isReview = lenses.length > 0;
  /** A project or a lens. The last one that is on stays on. */
  const part = <T extends string>(name: T, label: string, on: T[], set: (on: T[]) => void) => (
    <div key={name} role="group" aria-label={label} className={css.lane}>
      <Checkbox
        label={label}
        checked={on.includes(name)}
        disabled={on.length === 1 && on[0] === name}
        onChange={(isOn) => set(toggled(on, name, isOn))}
      />
      {lanesOf(stage).includes(name) && (
        <WorkerPickers
          inherited={resolved(worker, stage.lanes[name])}
          own={choice.lanes[name]}
          onChange={(own) => onChange({ lanes: { ...choice.lanes, [name]: own } })}
        />
      )}
    </div>
  );
  const parts = isReview
    ? LENSES.map((lens) =>
        part(lens, review(`lens.${lens}`), lenses, (on) =>
          onChange({ lenses: LENSES.filter((it) => on.includes(it)) }),
        ),
      )
    : usesProjects(stage) && projects.length > 1
      ? projects.map((name) => part(name, name, stage.projects, (on) => onChange({ projects: on })))
      : [];
  const heading = t(isReview ? 'lenses' : writes(stage) ? 'writesIn' : 'worksOn');
  return (
    <div className={css.details}>
      {stage.description && <p className="dim">{phrase(stage.description)}</p>}
      <div className={css.controls}>
        {!isReview && <TierPicker small value={stage.tier} onChange={(tier) => onChange({ tier })} />}
        {!isReview && !stage.contract && projects.length > 1 && (
          <Segments
            label={t('scope')}
            value={stage.scope}
            options={(['root', 'projects'] as const).map((value) => ({ value, label: t(`scope.${value}`) }))}
            onChange={(scope) => onChange({ scope })}
          />
        )}
        <Checkbox label={t('gate')} checked={stage.gate} onChange={(gate) => onChange({ gate })} />
        <span className={css.moves}>
          <Button
            small
            look="quiet"
            icon={ArrowUp}
            aria-label={t('up')}
            aria-disabled={!onUp || undefined}
            onClick={onUp}
          />
          <Button
            small
            look="quiet"
            icon={ArrowDown}
            aria-label={t('down')}
            aria-disabled={!onDown || undefined}
            onClick={onDown}
          />
        </span>
      </div>
      {parts.length > 0 && (
        <div role="group" aria-label={heading}>
          <h4>{heading}</h4>
          {parts}
        </div>
      )}
      {stage.document && (
        <p className="dim">
          {t('document')} <code>{stage.document}</code>
        </p>
      )}
      {stage.skills.length > 0 && <p className="dim">{t('skills', { names: stage.skills.join(', ') })}</p>}
    </div>
  );
}
