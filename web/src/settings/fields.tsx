// Controls that each stand for one key of config.yaml. A refusal shows beside the control, and what was typed stays.

import { ArrowUp, X } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common';
import { useAction } from '../protocol/queries';
import { Button, IconButton } from '../ui/Button';
import { Input, Segments, Switch } from '../ui/Field';
import { isComposing } from '../ui/keys';
import { type Option, Picker } from '../ui/Menu';
import { save, useConfig, useDraft } from './config';
import type { Path, Value } from './document';
import { useT } from './messages';
import { Line, Refusal } from './parts';
import css from './Settings.module.css';

interface Setting {
  path: Path;
  title: string;
  text?: ReactNode;
}

export function useSave(path: Path): ReturnType<typeof useAction<Value, void>> {
  return useAction((value: Value) => save(path, value), { inline: true });
}

/** A field with one button. Enter presses it, and Escape calls `onCancel`. */
export function Entry({
  label,
  action,
  isReady,
  busy,
  onText,
  onEnter,
  onCancel,
  ...input
}: Omit<ComponentProps<'input'>, 'onChange'> & {
  label: string;
  /** Without it there is no button. */
  action?: string;
  isReady: boolean;
  busy: boolean;
  onText: (text: string) => void;
  onEnter: () => void;
  onCancel?: () => void;
}): ReactNode {
  return (
    <div className={css.entry}>
      <Input
        aria-label={label}
        autoCapitalize="off"
        readOnly={busy}
        onChange={(event) => onText(event.target.value)}
        onKeyDown={(event) => {
          if (isComposing(event) || busy) return;
          if (event.key === 'Enter' && isReady) onEnter();
          if (event.key === 'Escape') onCancel?.();
        }}
        {...input}
      />
      {action && (
        <Button busy={busy} disabled={!isReady} onClick={onEnter}>
          {action}
        </Button>
      )}
    </div>
  );
}

/** A field for `stored`. `toValue` may throw. */
function useText(path: Path, stored: string, toValue: (text: string) => Value) {
  const common = useCommon();
  const [draft, setDraft] = useDraft(path.join('\n'));
  const saving = useAction(
    async (text: string) => {
      await save(path, toValue(text.trim()));
      setDraft(undefined);
    },
    { inline: true },
  );
  const onText = (text: string) => {
    saving.reset();
    setDraft(text === stored ? undefined : text);
  };
  const entry = {
    value: draft ?? stored,
    action: draft === undefined ? undefined : common('save'),
    isReady: draft !== undefined,
    busy: saving.isPending,
    'aria-invalid': saving.isError,
    onText,
    onEnter: () => saving.mutate(draft ?? stored),
    onCancel: () => onText(stored),
  };
  return { entry, error: saving.error };
}

export function TextSetting({
  path,
  title,
  text,
  placeholder,
  stored,
  toValue = (text) => text || undefined,
}: Setting & { placeholder?: string; stored?: string; toValue?: (text: string) => Value }): ReactNode {
  const config = useConfig();
  const { entry, error } = useText(path, stored ?? config.text(...path) ?? '', toValue);
  return (
    <Line title={title} text={text} below={<Refusal error={error} />}>
      <Entry label={title} placeholder={placeholder} {...entry} />
    </Line>
  );
}

/** A variable that an agent inherits, has taken away, or is given. */
export function VariableSetting({
  path,
  title,
  text,
  placeholder,
  check,
}: Setting & { placeholder: string; check?: (text: string) => void }): ReactNode {
  const t = useT();
  const stored = useConfig()
    .text(...path)
    ?.trim();
  const [isSetting, setIsSetting] = useState(false);
  // A slip of the hand on the switch must not cost the value.
  const [earlier, setEarlier] = useState('');
  const { entry, error } = useText(path, stored ?? '', (text) => {
    if (text) check?.(text);
    return text || undefined;
  });
  const saving = useSave(path);
  const mode = isSetting || entry.isReady || stored ? 'set' : stored === undefined ? 'inherit' : 'none';
  const options = (['inherit', 'none', 'set'] as const).map((value) => ({
    value,
    label: t(`mode.${value}`),
  }));
  const pick = (next: typeof mode) => {
    setIsSetting(next === 'set');
    if (next === 'set') return earlier && entry.onText(earlier);
    if (stored) setEarlier(stored);
    entry.onCancel();
    saving.mutate(next === 'none' ? '' : undefined);
  };
  return (
    <Line title={title} text={text} below={<Refusal error={error ?? saving.error} />}>
      {mode === 'set' && <Entry autoFocus={isSetting} label={title} placeholder={placeholder} {...entry} />}
      <Segments label={title} value={mode} options={options} onChange={pick} />
    </Line>
  );
}

/** `usual` is what holds without the key. */
export function SwitchSetting({
  path,
  title,
  text,
  usual = false,
}: Setting & { usual?: boolean }): ReactNode {
  const isOn = (useConfig().text(...path) ?? String(usual)) === 'true';
  const saving = useSave(path);
  return (
    <Line title={title} text={text} below={<Refusal error={saving.error} />}>
      <Switch label={title} checked={isOn} onChange={saving.mutate} />
    </Line>
  );
}

/** The first option is what holds without the key. */
export function ChoiceSetting({
  path,
  title,
  text,
  options,
}: Setting & { options: Option<string>[] }): ReactNode {
  const usual = options[0]?.value ?? '';
  const stored = useConfig().text(...path) ?? usual;
  const saving = useSave(path);
  const value = options.find((it) => it.value.toLowerCase() === stored.toLowerCase())?.value ?? stored;
  return (
    <Line title={title} text={text} below={<Refusal error={saving.error} />}>
      <Picker
        label={title}
        value={value}
        options={options}
        onChange={(next) => saving.mutate(next || undefined)}
      />
    </Line>
  );
}

export function Items({
  items,
  onRemove,
  onRaise,
}: {
  items: { name: string; value?: string }[];
  onRemove: (index: number) => void;
  /** With it, the order matters. */
  onRaise?: (index: number) => void;
}): ReactNode {
  const t = useT();
  if (items.length === 0) return null;
  return (
    <ul className={css.items}>
      {items.map(({ name, value }, index) => (
        <li key={index}>
          {onRaise && <span className="dim figures">{index + 1}</span>}
          <span className={onRaise ? undefined : 'mono'}>
            {name}
            {value !== undefined && <span className="dim">={value}</span>}
          </span>
          {onRaise && index > 0 && (
            <IconButton small icon={ArrowUp} label={t('raise', { name })} onClick={() => onRaise(index)} />
          )}
          <IconButton small icon={X} label={t('removeOne', { name })} onClick={() => onRemove(index)} />
        </li>
      ))}
    </ul>
  );
}

/** A field whose text `add` takes, and that is then empty again. */
export function Adder({
  id,
  label,
  placeholder,
  action,
  add,
}: {
  id: string;
  label: string;
  placeholder: string;
  action?: string;
  add: (text: string) => Promise<unknown>;
}): ReactNode {
  const t = useT();
  const [draft = '', setDraft] = useDraft(id);
  const adding = useAction(() => add(draft.trim()).then(() => setDraft(undefined)), { inline: true });
  const onText = (text: string) => {
    adding.reset();
    setDraft(text);
  };
  return (
    <>
      <Entry
        label={label}
        placeholder={placeholder}
        action={action ?? t('add')}
        value={draft}
        isReady={!!draft.trim()}
        busy={adding.isPending}
        aria-invalid={adding.isError}
        onText={onText}
        onEnter={() => adding.mutate()}
        onCancel={() => onText('')}
      />
      <Refusal error={adding.error} />
    </>
  );
}

export function ListSetting({
  path,
  title,
  text,
  placeholder,
}: Setting & { placeholder: string }): ReactNode {
  const list = useConfig().list(...path);
  const saving = useSave(path);
  const below = (
    <>
      <Items
        items={list.map((name) => ({ name }))}
        onRemove={(index) => saving.mutate(list.length > 1 ? list.toSpliced(index, 1) : undefined)}
      />
      <Refusal error={saving.error} />
      <Adder
        id={path.join('\n')}
        label={title}
        placeholder={placeholder}
        add={(item) => save(path, list.includes(item) ? list : [...list, item])}
      />
    </>
  );
  return <Line title={title} text={text} below={below} />;
}
