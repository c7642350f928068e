// Dialogs. Any code can open one with `show`, and wait for its answer.

import clsx from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Modal } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { create } from 'zustand';
import { Boundary } from '../app/Boundary';
import { useCommon } from '../i18n/common';
import { Button } from './Button';
import css from './Dialog.module.css';
import { Input } from './Field';
import { isComposing } from './keys';

interface Props {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  /** With it, Enter in a field or a button of type `submit` calls it. */
  onSubmit?: () => void;
  /** The buttons after Cancel. */
  actions?: ReactNode;
  children?: ReactNode;
}

/** The frame alone, for a dialog with a layout of its own. It gives the focus back when it closes. */
export function Overlay({
  className,
  onClose,
  children,
}: {
  className?: string;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Modal.Root open onOpenChange={onClose}>
      <Modal.Portal>
        <Modal.Overlay className={css.scrim} />
        <Modal.Content
          className={clsx(css.dialog, className)}
          aria-describedby={undefined}
          onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
          onCloseAutoFocus={() => document.activeElement === document.body && opener?.focus()}
        >
          {children}
        </Modal.Content>
      </Modal.Portal>
    </Modal.Root>
  );
}

export function Dialog({ title, description, wide, onClose, onSubmit, actions, children }: Props): ReactNode {
  const t = useCommon();
  return (
    <Overlay className={clsx(wide && css.wide)} onClose={onClose}>
      <form
        className={css.form}
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <header>
          <Modal.Title>{title}</Modal.Title>
          {description && <div className={css.description}>{description}</div>}
        </header>
        {children && <div className={css.body}>{children}</div>}
        {actions && (
          <footer>
            <Button onClick={onClose}>{t('cancel')}</Button>
            {actions}
          </footer>
        )}
      </form>
      {/* It can get the first focus, and a tip on it would take the first Escape. */}
      <Button className={css.close} look="quiet" small icon={X} aria-label={t('close')} onClick={onClose} />
    </Overlay>
  );
}

const useShown = create<{ id: number; node: ReactNode; close: () => void }[]>(() => []);
let lastId = 0;

// A dialog belongs to the page that the browser's Back has just left.
addEventListener('popstate', () => useShown.getState().forEach(({ close }) => close()));

/** `render` gets what closes the dialog, with its answer or with none. */
export function show<T = void>(render: (close: (answer?: T) => void) => ReactNode): Promise<T | undefined> {
  return new Promise((resolve) => {
    const id = ++lastId;
    const close = (answer?: T) => {
      useShown.setState((all) => all.filter((it) => it.id !== id), true);
      resolve(answer);
    };
    const node = render(close);
    useShown.setState((all) => [...all, { id, node, close }], true);
  });
}

export function Dialogs(): ReactNode {
  return useShown().map(({ id, node, close }) => (
    <Boundary
      key={id}
      fallback={null}
      frame={(failure) => (
        <Dialog title="Flowsmith" onClose={() => close()}>
          {failure}
        </Dialog>
      )}
    >
      {node}
    </Boundary>
  ));
}

export async function confirm({
  title,
  text,
  action,
  danger,
}: {
  title: string;
  text: ReactNode;
  action: string;
  danger?: boolean;
}): Promise<boolean> {
  const button = (
    <Button type="submit" look={danger ? 'danger' : 'primary'} autoFocus={!danger}>
      {action}
    </Button>
  );
  const answer = await show<true>((close) => (
    <Dialog
      title={title}
      description={text}
      onClose={() => close()}
      onSubmit={() => close(true)}
      actions={button}
    />
  ));
  return answer ?? false;
}

interface Question {
  title: string;
  label: string;
  value?: string;
  action: string;
}

/** Asks for one line. The answer is trimmed, and never empty. */
export function askText(question: Question): Promise<string | undefined> {
  return show<string>((close) => <TextDialog {...question} close={close} />);
}

function TextDialog({
  title,
  label,
  value = '',
  action,
  close,
}: Question & { close: (text?: string) => void }): ReactNode {
  const [text, setText] = useState(value);
  const button = (
    <Button type="submit" look="primary" disabled={!text.trim()}>
      {action}
    </Button>
  );
  return (
    <Dialog title={title} onClose={() => close()} onSubmit={() => close(text.trim())} actions={button}>
      <Input aria-label={label} value={text} onChange={(event) => setText(event.target.value)} />
    </Dialog>
  );
}
