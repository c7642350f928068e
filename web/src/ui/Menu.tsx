// Menus of actions, and the picker of one value among several.

import { Check, ChevronDown, Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu, Popover as Floating } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { useCommon } from '../i18n/common';
import { Button, IconButton } from './Button';
import css from './Menu.module.css';

type Align = 'start' | 'end';

/** Without a `trigger`, it opens from a "more" button. */
export function Menu({
  trigger,
  label,
  align = 'end',
  small,
  children,
}: {
  trigger?: ReactElement;
  small?: boolean;
  label?: string;
  align?: Align;
  children: ReactNode;
}): ReactNode {
  const t = useCommon();
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        {trigger ?? <IconButton small={small} icon={Ellipsis} label={label ?? t('more')} />}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className={css.menu} align={align} sideOffset={4} collisionPadding={8} loop>
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItem({
  icon: Icon,
  danger,
  children,
  ...rest
}: DropdownMenu.DropdownMenuItemProps & { icon?: LucideIcon; danger?: boolean }): ReactNode {
  return (
    <DropdownMenu.Item className={css.item} data-danger={danger} {...rest}>
      {Icon && <Icon />}
      {children}
    </DropdownMenu.Item>
  );
}

export function MenuRule(): ReactNode {
  return <DropdownMenu.Separator className={css.rule} />;
}

export interface Option<T> {
  value: T;
  label: string;
  detail?: string;
  icon?: LucideIcon;
  disabled?: boolean;
}

interface PickerProps<T> {
  label: string;
  value: T;
  options: Option<T>[];
  onChange: (value: T) => void;
  look?: 'plain' | 'quiet';
  small?: boolean;
  icon?: LucideIcon;
  disabled?: boolean;
  /** Further items, or a loading or error state. */
  children?: ReactNode;
}

/** Its button is named "LABEL: VALUE". */
export function Picker<T extends string>({
  label,
  value,
  options,
  onChange,
  icon,
  children,
  ...button
}: PickerProps<T>): ReactNode {
  const chosen = options.find((option) => option.value === value);
  const text = chosen?.label ?? value;
  const trigger = (
    <Button aria-label={`${label}: ${text}`} icon={chosen?.icon ?? icon} className={css.picker} {...button}>
      <span className="truncate">{text}</span>
      <ChevronDown className={css.chevron} />
    </Button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <DropdownMenu.RadioGroup value={value} onValueChange={(next) => onChange(next as T)}>
        {options.map(({ value, label, detail, icon: Icon, disabled }) => (
          <DropdownMenu.RadioItem
            key={value}
            value={value}
            disabled={disabled}
            textValue={label}
            className={css.item}
          >
            {Icon && <Icon />}
            <span className={css.words}>
              {label}
              {detail && <small>{detail}</small>}
            </span>
            <DropdownMenu.ItemIndicator asChild>
              <Check />
            </DropdownMenu.ItemIndicator>
          </DropdownMenu.RadioItem>
        ))}
      </DropdownMenu.RadioGroup>
      {children}
    </Menu>
  );
}

export function Popover({
  trigger,
  label,
  align = 'end',
  children,
}: {
  trigger: ReactElement;
  label: string;
  align?: Align;
  children: ReactNode;
}): ReactNode {
  return (
    <Floating.Root>
      <Floating.Trigger asChild>{trigger}</Floating.Trigger>
      <Floating.Portal>
        <Floating.Content
          aria-label={label}
          className={css.popover}
          align={align}
          sideOffset={6}
          collisionPadding={8}
        >
          {children}
        </Floating.Content>
      </Floating.Portal>
    </Floating.Root>
  );
}
