// The hooks on the card. Each can be switched off, and an agent's hook can be given another agent.

import { type ReactNode, useId } from 'react';
import { usePhrase } from '../gates/phrases';
import type { HookInfo, Tailoring, Worker } from '../protocol/generated';
import { Checkbox } from '../ui/Field';
import { useT } from './messages';
import css from './Stages.module.css';
import { resolved, type Stage, toggled } from './tailoring';
import { WorkerPickers } from './WorkerPickers';

interface Props {
  hooks: HookInfo[];
  stages: Stage[];
  worker: Worker;
  tailoring: Tailoring;
  onChange: (tailoring: Tailoring) => void;
}

export function Hooks({ hooks, stages, worker, tailoring, onChange }: Props): ReactNode {
  const [t, phrase, heading] = [useT(), usePhrase(), useId()];
  if (hooks.length === 0) return null;
  return (
    <section className={css.section} aria-labelledby={heading}>
      <h3 id={heading}>{t('hooks')}</h3>
      <ul className={css.list}>
        {hooks.map((hook) => {
          const { id, title, when, command, tools } = hook;
          const stage = stages.find(({ id }) => id === hook.stage);
          const isStranded = stage?.isOn === false;
          const isOn = !isStranded && !tailoring.without.includes(id);
          const moment = t(isStranded ? 'stranded' : `when.${when}`, { stage: phrase(stage?.title ?? '') });
          const facts = [moment, !isStranded && command === null && tools.join(', ')]
            .filter(Boolean)
            .join(' · ');
          return (
            <li key={id} aria-label={title} data-off={!isOn || undefined}>
              <div className={`${css.line} ${css.plain}`}>
                <span className={css.name}>
                  <Checkbox
                    label={title}
                    checked={isOn}
                    disabled={isStranded}
                    onChange={(on) =>
                      onChange({ ...tailoring, without: toggled(tailoring.without, id, !on) })
                    }
                  />
                  <small className="dim truncate" title={facts}>
                    {facts}
                  </small>
                </span>
                {command !== null ? (
                  <code className={`${css.command} dim truncate`} title={command}>
                    {command}
                  </code>
                ) : (
                  isOn && (
                    <WorkerPickers
                      inherited={resolved(worker, hook)}
                      own={tailoring.hooks[id]}
                      onChange={(own) => onChange({ ...tailoring, hooks: { ...tailoring.hooks, [id]: own } })}
                    />
                  )
                )}
              </div>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
