// A workflow's arguments, each in the control for its type.

import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import type { WorkflowArg } from '../protocol/generated';
import { Checkbox, Field, Input } from '../ui/Field';
import css from './Launch.module.css';
import { useT } from './messages';

interface Props {
  args: WorkflowArg[];
  /** As they would be typed. One that is absent has its default. */
  values: Record<string, string>;
  onChange: (name: string, value: string) => void;
}

export function Arguments({ args, values, onChange }: Props): ReactNode {
  const t = useT();
  const phrase = usePhrase();
  if (args.length === 0) return null;
  return (
    <div className={css.args}>
      {args.map(({ name, kind, description, default: usual }) => {
        const hint = [description && phrase(description), kind === 'list' && t('listHint')]
          .filter(Boolean)
          .join(' ');
        return kind === 'boolean' ? (
          <div key={name}>
            <Checkbox
              label={name}
              checked={(values[name] ?? usual) === 'true'}
              onChange={(checked) => onChange(name, String(checked))}
            />
            <small className="dim">{hint}</small>
          </div>
        ) : (
          <Field key={name} label={name} hint={hint}>
            <Input
              value={values[name] ?? ''}
              placeholder={usual ?? t('required')}
              inputMode={kind === 'integer' ? 'numeric' : kind === 'number' ? 'decimal' : undefined}
              onChange={(event) => onChange(name, event.target.value)}
            />
          </Field>
        );
      })}
    </div>
  );
}
