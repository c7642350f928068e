// What a form is made of.

import clsx from 'clsx';
import { Check, Search } from 'lucide-react';
import { Checkbox as Box, RadioGroup, Switch as Toggle } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';
import css from './Field.module.css';
import type { Option } from './Menu';

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={css.field}>
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return <input className={clsx(css.input, className)} autoComplete="off" spellCheck={false} {...rest} />;
}

/** It grows with its text. */
export function TextArea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  return <textarea className={clsx(css.input, css.area, className)} {...rest} />;
}

export function SearchField({
  label,
  onChange,
  className,
  ...rest
}: Omit<ComponentProps<'input'>, 'onChange'> & {
  label: string;
  onChange: (text: string) => void;
}): ReactNode {
  return (
    <span className={clsx(css.search, className)}>
      <Search />
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </span>
  );
}

interface ToggleProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  disabled?: boolean;
}

export function Checkbox({
  label,
  onChange,
  hideLabel,
  ...rest
}: ToggleProps & { hideLabel?: boolean }): ReactNode {
  return (
    <label className={css.check}>
      <Box.Root aria-label={label} onCheckedChange={(state) => onChange(state === true)} {...rest}>
        <Box.Indicator asChild>
          <Check />
        </Box.Indicator>
      </Box.Root>
      {!hideLabel && label}
    </label>
  );
}

/** `label` is for screen readers; the row around it shows the words. */
export function Switch({ label, onChange, ...rest }: ToggleProps): ReactNode {
  return (
    <Toggle.Root className={css.switch} aria-label={label} onCheckedChange={onChange} {...rest}>
      <Toggle.Thumb />
    </Toggle.Root>
  );
}

/** A few options, all in view. */
export function Segments<T extends string>({
  label,
  value,
  options,
  onChange,
}: {
  label: string;
  value: T;
  options: Option<T>[];
  onChange: (value: T) => void;
}): ReactNode {
  return (
    <RadioGroup.Root
      className={css.segments}
      aria-label={label}
      value={value}
      onValueChange={(next) => onChange(next as T)}
    >
      {options.map(({ value, label, icon: Icon, disabled }) => (
        <RadioGroup.Item key={value} value={value} disabled={disabled}>
          {Icon && <Icon />}
          {label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
