// A list, beside what is opened from it. Without the room for both, the one that is opened covers the list.

import { ArrowLeft, X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import { navigate } from '../app/address';
import { useCommon } from '../i18n/common';
import { useRoomy } from '../state/preferences';
import { IconButton } from '../ui/Button';
import { useKeys } from '../ui/keys';
import { Split } from '../ui/Split';
import { useAddress } from './address';
import css from './Memory.module.css';
import { useT } from './messages';

interface Props {
  id: string;
  /** The width of what is opened, in pixels. */
  usual: number;
  /** What the address loses when it closes. */
  closed: Record<string, string>;
  /** It gets the button that closes it. */
  detail: ((close: ReactNode) => ReactNode) | '' | undefined;
  children: ReactNode;
}

function step(event: KeyboardEvent<HTMLElement>): void {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('input[type=search], [data-stop]')];
  const at = stops.indexOf(event.target as HTMLElement);
  // The search field, which is the first, has its own keys.
  if (!by || at < 1) return;
  event.preventDefault();
  stops[at + by]?.focus();
}

export function Panes({ id, usual, closed, detail, children }: Props): ReactNode {
  const [t, common, isRoomy, { to }] = [useT(), useCommon(), useRoomy(), useAddress()];
  const cover = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const opener = useRef<HTMLElement>(null);
  const isOpen = !!detail;
  const close = () => isOpen && navigate(to(closed));
  useKeys({ Escape: close });
  useEffect(() => {
    if (isOpen) cover.current?.focus();
    else if (opener.current && document.activeElement === document.body)
      (opener.current.isConnected
        ? opener.current
        : list.current?.querySelector<HTMLElement>('[data-stop]')
      )?.focus();
  }, [isOpen]);
  const button = (
    <IconButton small icon={isRoomy ? X : ArrowLeft} label={common('close')} keys="Escape" onClick={close} />
  );
  const shown = detail && detail(button);
  return (
    <Split id={id} label={t('resize')} edge="right" sizes={[usual, 360, 1600]} side={isRoomy && shown}>
      <div
        ref={list}
        className={css.column}
        onKeyDown={step}
        inert={isOpen && !isRoomy}
        onFocus={({ target }) => target.matches('[data-stop]') && (opener.current = target)}
      >
        {children}
      </div>
      {!isRoomy && shown && (
        <div ref={cover} tabIndex={-1} className={css.cover}>
          {shown}
        </div>
      )}
    </Split>
  );
}
