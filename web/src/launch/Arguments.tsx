// A workflow's arguments, each in the control for its type. Of many, only the required ones stand unfolded.

import { type ReactNode, useState } from 'react';
import { usePhrase } from '../gates/phrases';
import { useCommon } from '../i18n/common';
import type { WorkflowArg } from '../protocol/generated';
import { Checkbox, Field, Input, SearchField } from '../ui/Field';
import { Fold } from '../ui/Fold';
import { Picker } from '../ui/Menu';
import { Badge } from '../ui/Status';
import { flagOf, isOn } from './flags';
import css from './Launch.module.css';
import { useT } from './messages';

interface Props {
  args: WorkflowArg[];
  /** As they would be typed. One that is absent has its default. */
  values: Record<string, string>;
  onChange: (name: string, value: string) => void;
}

const FEW = 4;

export const isRequired = (arg: WorkflowArg): boolean => arg.default === null && arg.kind !== 'boolean';

export const areMany = (args: WorkflowArg[]): boolean => args.filter((it) => !isRequired(it)).length > FEW;

/** `noFlags` is for a card that has no task to type them in. */
export function Arguments({ args, values, onChange, noFlags }: Props & { noFlags?: boolean }): ReactNode {
  const [t, common, phrase] = [useT(), useCommon(), usePhrase()];
  const [query, setQuery] = useState('');
  const optional = args.filter((it) => !isRequired(it));
  if (!areMany(args)) return <Controls args={args} values={values} onChange={onChange} />;
  const flags = optional.flatMap((arg) => {
    const given = values[arg.name];
    const value = given && arg.kind === 'boolean' ? String(isOn(given)) : given;
    return value && value !== arg.default ? flagOf(arg, value) : [];
  });
  const plain = (text: string) => text.toLowerCase().replace(/[-_\s]+/g, ' ');
  const wanted = plain(query).trim().replace(/^no /, '');
  const found = optional.filter((it) => plain(`${it.name} ${phrase(it.description ?? '')}`).includes(wanted));
  const marks = flags.map((flag) => (
    <Badge key={flag} tone="accent" className={css.flag}>
      <code className="truncate">{flag}</code>
    </Badge>
  ));
  return (
    <>
      <Controls args={args.filter(isRequired)} values={values} onChange={onChange} />
      <div className={css.many}>
        <Fold row title={t('options', { count: optional.length })} marks={marks}>
          <SearchField
            label={t('findOption')}
            value={query}
            onChange={setQuery}
            // It would start the run.
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
          <small className="dim">{found.length > 0 ? !noFlags && t('flagsHint') : common('noMatch')}</small>
          {[true, false].map((isSwitch) => (
            <Controls
              key={String(isSwitch)}
              args={found.filter(({ kind }) => (kind === 'boolean') === isSwitch)}
              values={values}
              onChange={onChange}
            />
          ))}
        </Fold>
      </div>
    </>
  );
}

function Controls({ args, values, onChange }: Props): ReactNode {
  const t = useT();
  const phrase = usePhrase();
  if (args.length === 0) return null;
  return (
    <div className={css.args}>
      {args.map(({ name, kind, description, options = [], default: usual }) => {
        const hint = [
          description && phrase(description),
          kind === 'list' && t('listHint'),
          kind === 'list' && options.length > 0 && `(${options.join(', ')})`,
        ]
          .filter(Boolean)
          .join(' ');
        const label = name.replaceAll('_', '-');
        return kind === 'boolean' ? (
          <div key={name}>
            <Checkbox
              label={label}
              checked={isOn(values[name] ?? usual)}
              onChange={(checked) => onChange(name, String(checked))}
            />
            <small className="dim">{hint}</small>
          </div>
        ) : (
          <Field key={name} label={label} hint={hint}>
            {options.length > 0 && kind !== 'list' ? (
              <Picker
                label={label}
                value={values[name] || usual || t('choose')}
                options={options.map((value) => ({ value, label: value }))}
                onChange={(value) => onChange(name, value)}
              />
            ) : (
              <Input
                value={values[name] ?? ''}
                placeholder={usual ?? t('required')}
                inputMode={kind === 'integer' ? 'numeric' : kind === 'number' ? 'decimal' : undefined}
                onChange={(event) => onChange(name, event.target.value)}
              />
            )}
          </Field>
        );
      })}
    </div>
  );
}
