// Which of a workspace's projects a run takes and, with stages, which of those it may write in.

import { Ban, Eye, PencilLine } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { Picker } from '../ui/Menu';
import card from './Launch.module.css';
import { useT } from './messages';
import type { Site } from './site';
import css from './Stages.module.css';
import { type Stage, writes } from './tailoring';

export type Access = 'write' | 'read' | 'none';
const ICONS = { write: PencilLine, read: Eye, none: Ban };

interface Props {
  projects: Site['projects'];
  /** Repositories. */
  leftOut: string[];
  stages: Stage[];
  onChange: (project: Site['projects'][number], access: Access) => void;
}

export function Projects({ projects, leftOut, stages, onChange }: Props): ReactNode {
  const [t, id] = [useT(), useId()];
  if (projects.length < 2) return null;
  const writers = stages.filter((stage) => stage.isOn && writes(stage));
  const offered: Access[] =
    stages.length === 0
      ? ['write', 'none']
      : writers.length === 0
        ? ['read', 'none']
        : ['write', 'read', 'none'];
  const accessTo = ({ name, repo }: Site['projects'][number]): Access => {
    if (leftOut.includes(repo)) return 'none';
    return stages.length === 0 || writers.some(({ projects }) => projects.includes(name)) ? 'write' : 'read';
  };
  return (
    <section className={css.section} aria-labelledby={id}>
      <h3 id={id}>{t('projects')}</h3>
      <div className={card.projects}>
        {projects.map((project) => {
          const access = accessTo(project);
          const isLast = access !== 'none' && leftOut.length === projects.length - 1;
          return (
            <span key={project.repo} data-off={access === 'none' || undefined}>
              <span className="truncate">{project.name}</span>
              <Picker
                small
                look="quiet"
                label={project.name}
                value={access}
                options={offered.map((value) => ({
                  value,
                  icon: ICONS[value],
                  label: t(`access.${value}`),
                  disabled: isLast && value === 'none',
                }))}
                onChange={(next) => onChange(project, next)}
              />
            </span>
          );
        })}
      </div>
    </section>
  );
}
