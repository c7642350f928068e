// One terminal on the page, with word of its end and, on a phone, the keys that its keyboard lacks.

import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, CircleStop } from 'lucide-react';
import { type ReactNode, use, useEffect, useRef } from 'react';
import { usePhone } from '../state/preferences';
import { Button } from '../ui/Button';
import css from './Dock.module.css';
import { useT } from './messages';
import { fontLoaded, screenOf } from './screen';
import { closeTerminal, isLive, openTerminal, type Tab, useTerminals } from './terminals';

const KEYS = [
  ['Esc', '\x1b'],
  ['Tab', '\t'],
  ['Ctrl-C', '\x03'],
] as const;
const ARROWS = [
  ['left', '\x1b[D', ArrowLeft],
  ['down', '\x1b[B', ArrowDown],
  ['up', '\x1b[A', ArrowUp],
  ['right', '\x1b[C', ArrowRight],
] as const;

export default function TerminalPane({ tab }: { tab: Tab }): ReactNode {
  use(fontLoaded);
  const t = useT();
  const isPhone = usePhone();
  const place = useRef<HTMLDivElement>(null);
  const screen = screenOf(tab);
  const wantsFocus = useTerminals((all) => all.focus === tab.id);
  useEffect(() => (place.current ? screen.show(place.current) : undefined), [screen]);
  useEffect(() => {
    if (!wantsFocus) return;
    screen.focus();
    useTerminals.setState({ focus: null });
  }, [screen, wantsFocus]);
  const replace = async () => {
    await openTerminal({ folder: tab.folder });
    closeTerminal(tab.id);
  };
  return (
    <>
      <div ref={place} className={css.screen} />
      {!isLive(tab) && (
        <div className={css.ended} role="status">
          <CircleStop />
          <span>{t(tab.gone ? 'gone' : 'ended')}</span>
          <Button small onClick={() => void replace()}>
            {t('new')}
          </Button>
        </div>
      )}
      {isPhone && isLive(tab) && (
        // The focus stays in the terminal, or the phone would put its keyboard away.
        <div
          className={css.keys}
          role="group"
          aria-label={t('keys')}
          onMouseDown={(it) => it.preventDefault()}
        >
          {KEYS.map(([name, key]) => (
            <Button key={name} small onClick={() => screen.press(key)}>
              {name}
            </Button>
          ))}
          {ARROWS.map(([name, key, icon]) => (
            <Button key={name} small icon={icon} aria-label={t(name)} onClick={() => screen.press(key)} />
          ))}
        </div>
      )}
    </>
  );
}
