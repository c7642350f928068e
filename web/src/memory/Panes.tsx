// A list, beside what is opened from it. Without the room for both, the one that is opened covers the list.

import { ArrowLeft, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { navigate } from 'wouter/use-browser-location';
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

export function Panes({ id, usual, closed, detail, children }: Props): ReactNode {
  const [t, common, isRoomy, { to }] = [useT(), useCommon(), useRoomy(), useAddress()];
  const cover = useRef<HTMLDivElement>(null);
  const opener = useRef<HTMLElement>(null);
  const isOpen = !!detail;
  const close = () => isOpen && navigate(to(closed));
  useKeys({ Escape: close });
  useEffect(() => {
    if (isOpen) cover.current?.focus();
    else if (document.activeElement === document.body) opener.current?.focus();
  }, [isOpen]);
  const button = (
    <IconButton small icon={isRoomy ? X : ArrowLeft} label={common('close')} keys="Escape" onClick={close} />
  );
  const shown = detail && detail(button);
  return (
    <Split id={id} label={t('resize')} edge="right" sizes={[usual, 360, 1600]} side={isRoomy && shown}>
      <div
        className={css.column}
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
