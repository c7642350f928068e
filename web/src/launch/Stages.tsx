// The stages on the card, a line each. They can be switched off, moved, and opened for their details.

import { ChevronDown, ChevronRight, GripVertical } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { usePhrase } from '../gates/phrases';
import { useCommon } from '../i18n/common';
import type { StageChoice, Tailoring, Worker } from '../protocol/generated';
import { Button } from '../ui/Button';
import { Checkbox } from '../ui/Field';
import { Badge } from '../ui/Status';
import { useT } from './messages';
import { StageDetails } from './StageDetails';
import css from './Stages.module.css';
import { arranged, choose, resolved, type Stage, usesProjects } from './tailoring';
import { WorkerPickers } from './WorkerPickers';

interface Props {
  stages: Stage[];
  /** The names of the run's projects. */
  projects: string[];
  /** The run's own. */
  worker: Worker;
  tailoring: Tailoring;
  onChange: (tailoring: Tailoring) => void;
}

export function Stages({ stages, projects, worker, tailoring, onChange }: Props): ReactNode {
  const [t, phrase, id] = [useT(), usePhrase(), useId()];
  const [opened, setOpened] = useState<string>();
  const [dragged, setDragged] = useState<string>();
  const [news, setNews] = useState('');

  const move = (from: number, to: number) => {
    const stage = stages[from];
    if (!stage || !stages[to] || from === to) return;
    onChange(arranged(tailoring, stages.toSpliced(from, 1).toSpliced(to, 0, stage)));
    setNews(t('moved', { name: phrase(stage.title), place: to + 1, count: stages.length }));
  };
  const onKeyDown = (event: KeyboardEvent, at: number) => {
    if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    move(at, at + (event.key === 'ArrowUp' ? -1 : 1));
  };

  return (
    <section className={css.section} aria-labelledby={id}>
      <h3 id={id}>{t('stages')}</h3>
      <ol className={css.list}>
        {stages.map((stage, at) => {
          const name = phrase(stage.title);
          const isOpen = stage.isOn && opened === stage.id;
          const change = (choice: Partial<StageChoice>) => onChange(choose(tailoring, stage.id, choice));
          const inherited = resolved(worker, stage);
          return (
            <li
              key={stage.id}
              aria-label={name}
              data-off={!stage.isOn || undefined}
              data-dragged={dragged === stage.id || undefined}
              onDragOver={(event) => dragged && event.preventDefault()}
              onDrop={(event) => {
                event.preventDefault();
                move(
                  stages.findIndex(({ id }) => id === dragged),
                  at,
                );
              }}
            >
              <div className={css.line}>
                <span
                  role="button"
                  tabIndex={0}
                  draggable
                  className={`${css.grip} wide-only`}
                  aria-label={t('move', { name })}
                  aria-description={t('moveHelp')}
                  title={t('moveHelp')}
                  onKeyDown={(event) => onKeyDown(event, at)}
                  onDragStart={({ dataTransfer, currentTarget }) => {
                    dataTransfer.setData('application/x-stage', stage.id);
                    dataTransfer.setDragImage(currentTarget.parentElement!, 12, 16);
                    setDragged(stage.id);
                  }}
                  onDragEnd={() => setDragged(undefined)}
                >
                  <GripVertical />
                </span>
                <span className={css.name}>
                  <Checkbox
                    label={name}
                    checked={stage.isOn}
                    onChange={(isOn) => onChange(arranged(tailoring, stages.with(at, { ...stage, isOn })))}
                  />
                  {stage.isOn && <Facts stage={stage} projects={projects} />}
                </span>
                {stage.isOn && (
                  <>
                    <WorkerPickers inherited={inherited} own={stage.choice} onChange={change} />
                    <Button
                      small
                      look="quiet"
                      className={css.opener}
                      icon={isOpen ? ChevronDown : ChevronRight}
                      aria-label={t('details', { name })}
                      aria-expanded={isOpen}
                      onClick={() => setOpened(isOpen ? undefined : stage.id)}
                    />
                  </>
                )}
              </div>
              {isOpen && (
                <StageDetails
                  stage={stage}
                  projects={projects}
                  worker={resolved(inherited, stage.choice)}
                  onChange={change}
                  onUp={at > 0 ? () => move(at, at - 1) : undefined}
                  onDown={at < stages.length - 1 ? () => move(at, at + 1) : undefined}
                />
              )}
            </li>
          );
        })}
      </ol>
      <span role="status" className="unseen">
        {news}
      </span>
    </section>
  );
}

/** What sets it apart from one agent that works on all projects. */
function Facts({ stage, projects }: { stage: Stage; projects: string[] }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { lenses, scope, tier, gate } = stage;
  const facts = [
    lenses.length > 0 && t('lensCount', { count: lenses.length }),
    lenses.length === 0 && scope === 'projects' && projects.length > 1 && t('scope.projects'),
    usesProjects(stage) && stage.projects.length < projects.length && stage.projects.join(', '),
    gate && t('gated'),
  ];
  return (
    <>
      <small className="dim truncate">{facts.filter(Boolean).join(' · ')}</small>
      {tier === 'full-access' && <Badge tone="risk">{common('tier.full-access')}</Badge>}
    </>
  );
}
