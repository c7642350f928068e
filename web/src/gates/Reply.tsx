// The box in which a person writes to a gate.

import { type ReactNode, useEffect, useRef } from 'react';
import { useCommon } from '../i18n/common';
import { Button } from '../ui/Button';
import { TextArea } from '../ui/Field';
import { isComposing, isSubmit } from '../ui/keys';
import css from './Gate.module.css';

interface Props {
  label: string;
  value: string;
  onChange: (text: string) => void;
  hint?: ReactNode;
  action: string;
  look?: 'primary' | 'danger';
  /** By default, whether there is any text. */
  ready?: boolean;
  busy: boolean;
  onSubmit: () => void;
  /** For a box that a button has opened. */
  onClose?: () => void;
}

export function Reply(props: Props): ReactNode {
  const { label, value, onChange, hint, action, look = 'primary', busy, onSubmit, onClose } = props;
  const common = useCommon();
  const ready = props.ready ?? value.trim() !== '';
  const area = useRef<HTMLTextAreaElement>(null);
  const wasOpened = !!onClose;
  // The button that opened it has gone, and with it the focus.
  useEffect(() => {
    if (wasOpened && document.activeElement === document.body) area.current?.focus();
  }, [wasOpened]);
  const close = () => {
    area.current?.closest<HTMLElement>('[data-gate]')?.focus();
    onClose?.();
  };
  return (
    <div className={css.reply}>
      <TextArea
        ref={area}
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (isSubmit(event) && ready && !busy) onSubmit();
          if (event.key === 'Escape' && !isComposing(event)) close();
        }}
      />
      <div className={css.buttons}>
        <span className={css.lead}>{hint}</span>
        {onClose && <Button onClick={close}>{common('close')}</Button>}
        <Button look={look} disabled={!ready} busy={busy} onClick={onSubmit}>
          {action}
        </Button>
      </div>
    </div>
  );
}
