// Controls that each stand for one key. Of a stage by reference, each says whether it is inherited or overridden.

import { Undo2, X } from 'lucide-react';
import { createContext, type KeyboardEvent, type ReactNode, use, useId, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Value } from '../settings/document';
import { Button, IconButton } from '../ui/Button';
import { Checkbox, Input, Switch, TextArea } from '../ui/Field';
import { isComposing } from '../ui/keys';
import type { Option } from '../ui/Menu';
import { Badge } from '../ui/Status';
import { useEditing } from './editing';
import css from './Editor.module.css';
import { setKeys } from './edits';
import { isSame } from './files';
import { useT } from './messages';
import { flagOf, type Keys, listOf, type Spot, textOf } from './model';

/** What a form is about: a stage or hook of the workflow or, with no spot, the file itself. */
export interface Subject {
  spot: Spot | null;
  own: Keys;
  /** The keys of the library's stage. */
  base?: Keys;
}

export const SubjectContext = createContext<Subject>({ spot: null, own: {} });

interface Setting {
  name: string;
  label: string;
  hint?: string;
}

function useKey(name: string) {
  const { spot, own, base } = use(SubjectContext);
  const { apply, readOnly } = useEditing();
  const isOwn = name in own;
  const inherited = base?.[name];
  const set = (value: Value) => apply((text) => setKeys(text, spot, { [name]: value }));
  return { value: isOwn ? own[name] : inherited, inherited, isOwn, isReference: !!base, readOnly, set };
}

export function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className={css.group} aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

export function Line({ name, label, hint, children }: Setting & { children: ReactNode }): ReactNode {
  const t = useT();
  const { inherited, isOwn, isReference, readOnly, set } = useKey(name);
  const isOverridden = isReference && isOwn && name !== 'id';
  const was = listOf(inherited).join(t('comma'));
  return (
    <div className={css.line} role="group" aria-label={label}>
      <div className={css.label}>
        <span>{label}</span>
        {isOverridden && <Badge tone="accent">{t('overridden')}</Badge>}
        {!isOwn && inherited !== undefined && <Badge>{t('inherited')}</Badge>}
      </div>
      <div className={css.control}>
        {children}
        {hint && <small>{hint}</small>}
        {isOverridden && was && <small className="truncate">{t('libraryHas', { value: was })}</small>}
      </div>
      {isOverridden && !readOnly && (
        <IconButton small icon={Undo2} label={t('reset', { name: label })} onClick={() => set(undefined)} />
      )}
    </div>
  );
}

export function TextKey({
  placeholder,
  rows,
  mono,
  isNeeded,
  ...setting
}: Setting & {
  placeholder?: string;
  /** With it, the text may have several lines. */
  rows?: 'few' | 'many';
  mono?: boolean;
  /** The key stays when its text is empty. */
  isNeeded?: boolean;
}): ReactNode {
  const { value, inherited, readOnly, set } = useKey(setting.name);
  const props = {
    'aria-label': setting.label,
    className: mono ? 'mono' : undefined,
    value: textOf(value),
    placeholder,
    readOnly,
    onChange({ target: { value: text } }: { target: { value: string } }) {
      // Over the library's text, an empty one takes that back.
      set(text === textOf(inherited) && !isNeeded ? undefined : text);
    },
  };
  return (
    <Line {...setting}>
      {rows ? <TextArea data-rows={rows} spellCheck={!mono} {...props} /> : <Input {...props} />}
    </Line>
  );
}

export function FlagKey({ hint, ...setting }: Setting): ReactNode {
  const { value, inherited, readOnly, set } = useKey(setting.name);
  return (
    <Line {...setting}>
      <div className={css.flag}>
        <Switch
          label={setting.label}
          checked={flagOf(value)}
          disabled={readOnly}
          onChange={(isOn) => set(isOn === flagOf(inherited) ? undefined : isOn)}
        />
        <small>{hint}</small>
      </div>
    </Line>
  );
}

export interface Choice<T> {
  value: T;
  disabled: boolean;
  onChange: (value: T) => void;
}

/** `usual` is what holds without the key. `resets` are keys that mean nothing once this one has changed. */
export function ChoiceKey<T extends string>({
  usual,
  resets = [],
  children,
  ...setting
}: Setting & { usual: T; resets?: string[]; children: (choice: Choice<T>) => ReactNode }): ReactNode {
  const { spot } = use(SubjectContext);
  const { apply } = useEditing();
  const { value, inherited, readOnly } = useKey(setting.name);
  const chosen = (textOf(value) || usual) as T;
  const onChange = (next: T) => {
    const own = next === (textOf(inherited) || usual) ? undefined : next;
    const others = Object.fromEntries(resets.map((key) => [key, undefined]));
    if (next !== chosen) apply((text) => setKeys(text, spot, { [setting.name]: own, ...others }));
  };
  return <Line {...setting}>{children({ value: chosen, disabled: readOnly, onChange })}</Line>;
}

function useList(name: string, usual: string[] = []) {
  const { value, inherited, readOnly, set } = useKey(name);
  const otherwise = inherited === undefined ? usual : listOf(inherited);
  const isUsual = (next: string[]) =>
    next.length === otherwise.length && next.every((it) => otherwise.includes(it));
  return {
    list: value === undefined ? usual : listOf(value),
    readOnly,
    // An empty list of projects would mean none, where an empty value means all.
    set: (next: string[]) =>
      set(isUsual(next) ? undefined : next.length === 0 && name === 'projects' ? '' : next),
  };
}

export function TicksKey({
  options,
  usual,
  ...setting
}: Setting & { options: Option<string>[]; usual?: string[] }): ReactNode {
  const { list, readOnly, set } = useList(setting.name, usual);
  return (
    <Line {...setting}>
      <div className={css.ticks}>
        {options.map(({ value, label }) => (
          <Checkbox
            key={value}
            label={label}
            checked={list.includes(value)}
            disabled={readOnly}
            onChange={(isOn) => set(isOn ? [...list, value] : list.filter((it) => it !== value))}
          />
        ))}
      </div>
    </Line>
  );
}

/** Names are added by Enter, by a save or on leaving the field. `known` is absent while it cannot be told. */
export function NamesKey({
  known,
  none,
  ...setting
}: Setting & { known?: string[]; none: string }): ReactNode {
  const t = useT();
  const { list, readOnly, set } = useList(setting.name);
  const [typed, setTyped] = useState('');
  const id = useId();
  const add = () => {
    const names = known?.includes(typed.trim()) ? [typed] : typed.split(/[,，、]/);
    const added = new Set(names.map((it) => it.trim()).filter((it) => it && !list.includes(it)));
    if (added.size > 0) set([...list, ...added]);
    setTyped('');
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const isSave = event.key === 's' && (event.ctrlKey || event.metaKey);
    // The save that this key starts must see the name.
    if (isSave || (event.key === 'Enter' && !isComposing(event))) flushSync(add);
  };
  const unknown = known ? list.filter((name) => !known.some((it) => isSame(it, name))) : [];
  return (
    <Line {...setting}>
      <div className={css.names}>
        {list.map((name, index) => (
          <Button
            key={index}
            small
            disabled={readOnly}
            aria-label={t('removeNamed', { name })}
            onClick={() => set(list.toSpliced(index, 1))}
          >
            <span className="truncate">{name}</span>
            <X className="dim" />
          </Button>
        ))}
        {!(readOnly && list.length > 0) && (
          <Input
            aria-label={setting.label}
            list={id}
            value={typed}
            readOnly={readOnly}
            autoCapitalize="off"
            placeholder={list.length === 0 ? none : t('addName')}
            onChange={(event) => setTyped(event.target.value)}
            onBlur={add}
            onKeyDown={onKeyDown}
          />
        )}
        <datalist id={id}>
          {[...new Set(known)].map((name) => !list.includes(name) && <option key={name} value={name} />)}
        </datalist>
      </div>
      {unknown.length > 0 && (
        <small role="status" className={css.refusal}>
          {t('notFoundHere', { names: unknown.join(t('comma')) })}
        </small>
      )}
    </Line>
  );
}
