// The Desktop pane of Settings, which only the app shows.

import { type KeyboardEvent, type ReactNode, useEffect, useState } from 'react';
import { useAction } from '../protocol/queries';
import { Line, Problems, Refused } from '../settings/parts';
import { Button, CopyButton } from '../ui/Button';
import { Switch } from '../ui/Field';
import { Card, Section } from '../ui/Page';
import { showError } from '../ui/toast';
import css from './desktop.module.css';
import { useT } from './messages';
import { changeSettings, readSettings, type Settings, showGlass, useSettings } from './settings';
import { shell } from './shell';

const IS_MAC = navigator.platform.startsWith('Mac');

export function Desktop(): ReactNode {
  const [t, { settings }] = [useT(), useSettings()];
  const change = useAction(changeSettings);
  const test = useAction(
    () => shell('notify', { title: 'Flowsmith', body: t('testBody'), address: '/settings/desktop' }),
    { inline: true },
  );
  // A compositor may have started or ended since the page loaded.
  useEffect(() => void readSettings().catch(showError), []);
  if (!settings) return null;
  return (
    <>
      <Problems problems={settings.problem ? [settings.problem] : []} />
      <Section title={t('window')}>
        <Card>
          <Shortcut {...settings} />
          <Glass {...settings} />
          <Line title={t('stay')} text={t(settings.has_tray ? 'stayText' : 'noTray')}>
            <Switch
              label={t('stay')}
              checked={settings.stays_in_tray && settings.has_tray}
              disabled={!settings.has_tray}
              onChange={(stays_in_tray) => change.mutate({ stays_in_tray })}
            />
          </Line>
        </Card>
      </Section>
      <Section title={t('app')}>
        <Card>
          <Line
            title={t('notifications')}
            text={t('notificationsText')}
            below={<Refused error={test.error} />}
          >
            <Button onClick={() => test.mutate()}>{t('test')}</Button>
          </Line>
          <Line title={t('release')}>
            <span className="dim figures">{settings.release}</span>
          </Line>
          <Line title={t('file')} text={<code>{settings.path}</code>}>
            <CopyButton text={settings.path} />
          </Line>
        </Card>
      </Section>
    </>
  );
}

function Shortcut({ shortcut, offers_shortcut }: Settings): ReactNode {
  const t = useT();
  const [isListening, listen] = useState(false);
  const change = useAction(changeSettings, { inline: true });
  const hear = (event: KeyboardEvent) => {
    const held = { Ctrl: event.ctrlKey, Alt: event.altKey, Shift: event.shiftKey, Super: event.metaKey };
    const modifiers = Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
    if (!isListening || /^(Control|Alt|Shift|Meta|OS)/.test(event.code)) return;
    if (event.code === 'Tab' && !held.Ctrl && !held.Alt) return;
    event.preventDefault();
    event.stopPropagation();
    listen(false);
    if (event.code === 'Escape' && modifiers.length === 0) return;
    change.mutate({ shortcut: [...modifiers, event.code.replace(/^(Key|Digit)/, '')].join('+') });
  };
  if (!offers_shortcut) return <Line title={t('shortcut')} text={t('wayland')} />;
  return (
    <Line title={t('shortcut')} text={t('shortcutText')} below={<Refused error={change.error} />}>
      {shortcut && !isListening && <kbd>{IS_MAC ? shortcut.replace('Super', '⌘') : shortcut}</kbd>}
      <Button
        aria-live="polite"
        onClick={({ currentTarget }) => {
          // On macOS a click leaves a button without the focus.
          currentTarget.focus();
          listen(true);
        }}
        onKeyDown={hear}
        onBlur={() => listen(false)}
      >
        {t(isListening ? 'press' : shortcut ? 'change' : 'choose')}
      </Button>
      {shortcut && (
        <Button look="quiet" onClick={() => change.mutate({ shortcut: null })}>
          {t('turnOff')}
        </Button>
      )}
    </Line>
  );
}

function Glass({ glass, offered_glass }: Settings): ReactNode {
  const t = useT();
  // It shows while the slider moves, and is stored when the slider is let go.
  const [draft, setDraft] = useState<number>();
  const change = useAction(async (glass: number) => {
    await changeSettings({ glass }).finally(() => setDraft((now) => (now === glass ? undefined : now)));
  });
  const store = () => draft !== undefined && change.mutate(draft);
  const percent = Math.round((draft ?? glass) * 100);
  return (
    <Line title={t('glass')} text={t(`glass.${offered_glass}`)}>
      <input
        type="range"
        className={css.slider}
        aria-label={t('glass')}
        aria-valuetext={`${percent}%`}
        step={5}
        value={percent}
        disabled={offered_glass === 'none'}
        onChange={({ target }) => {
          setDraft(target.valueAsNumber / 100);
          showGlass(target.valueAsNumber / 100);
        }}
        onPointerUp={store}
        onKeyUp={store}
        onBlur={store}
      />
      <span className={`${css.percent} dim figures`}>{percent}%</span>
    </Line>
  );
}
