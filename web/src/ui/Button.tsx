// Buttons, and the tips that name those with only an icon.

import clsx from 'clsx';
import { Check, Copy, type LucideIcon } from 'lucide-react';
import { Tooltip } from 'radix-ui';
import { type ComponentProps, type ReactElement, type ReactNode, useState } from 'react';
import { may } from '../hosts/here';
import { useCommon } from '../i18n/common';
import type { Rights } from '../protocol/generated';
import css from './Button.module.css';
import { copyText } from './clipboard';
import { keyNames } from './keys';
import { Spinner } from './Status';
import { showError } from './toast';

interface Props extends ComponentProps<'button'> {
  look?: 'primary' | 'plain' | 'quiet' | 'danger';
  small?: boolean;
  icon?: LucideIcon;
  busy?: boolean;
  /** It is left out on a device with fewer rights. */
  needs?: Rights;
}

export function Button({
  look = 'plain',
  small,
  icon: Icon,
  busy,
  needs,
  disabled,
  onClick,
  className,
  children,
  ...rest
}: Props): ReactNode {
  if (!may(needs)) return null;
  return (
    <button
      type="button"
      className={clsx(css.button, css[look], small && css.small, className)}
      // A button that is disabled loses the focus.
      disabled={disabled && !busy}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  keys,
  className,
  ...rest
}: Props & { icon: LucideIcon; label: string; keys?: string }): ReactNode {
  return (
    <Tip text={label} keys={keys}>
      <Button look="quiet" aria-label={label} className={clsx(css.square, className)} {...rest} />
    </Tip>
  );
}

export function CopyButton({ text, label }: { text: string; label?: string }): ReactNode {
  const t = useCommon();
  const [copied, setCopied] = useState(false);
  const copy = () =>
    copyText(text).then(() => {
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    }, showError);
  return (
    <IconButton
      small
      icon={copied ? Check : Copy}
      label={copied ? t('copied') : (label ?? t('copy'))}
      onClick={() => void copy()}
    />
  );
}

export function Tip({
  text,
  keys,
  children,
}: {
  text: ReactNode;
  keys?: string;
  children: ReactElement;
}): ReactNode {
  return (
    <Tooltip.Root>
      {/* A dialog that opens or a menu that closes moves the focus, which is no request for a tip. */}
      <Tooltip.Trigger
        asChild
        onFocus={(event) =>
          (event.relatedTarget?.parentElement && event.target.matches(':focus-visible')) ||
          event.preventDefault()
        }
      >
        {children}
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className={css.tip} sideOffset={6} collisionPadding={8}>
          {text}
          {keys && <Keys binding={keys} />}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

export function Keys({ binding, spoken }: { binding: string; spoken?: boolean }): ReactNode {
  return (
    <span className={clsx(css.keys, !spoken && 'wide-only')} aria-hidden={!spoken}>
      {keyNames(binding).map((key, index) => (
        <kbd key={index}>{key}</kbd>
      ))}
    </span>
  );
}
