// Where a person writes the next message.

import { ArrowUp, MessageSquareText, Paperclip, Square } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { flushSync } from 'react-dom';
import { useCommands } from '../app/commands';
import type { SessionView, WorkspaceView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { launchRun } from '../launch/launch';
import { usePhone } from '../state/preferences';
import { IconButton } from '../ui/Button';
import { isFocusChosen } from '../ui/focus';
import { isComposing, isSubmit } from '../ui/keys';
import { toast } from '../ui/toast';
import css from './Composer.module.css';
import { changeDraft, drafts } from './drafts';
import { Files } from './Files';
import { useT } from './messages';
import { type Outgoing, post, showRefusal } from './outbox';
import { Settings } from './Settings';
import { stopChat } from './stop';
import { type Suggestion, Suggestions, useSlashes, useSuggestions } from './Suggestions';
import { complete, triggerAt } from './trigger';
import { attach, useUploads } from './uploads';
import { keepHabit, usePicks } from './usePicks';

interface Props {
  /** The id of the session, or of the workspace of a new chat. */
  draft: string;
  folder: string;
  view?: SessionView;
  workspace?: WorkspaceView;
  /** The first message of a new chat, while it is on its way. Another would start a second chat. */
  starting?: Outgoing;
  onSend?: () => void;
}

/** With room to spare, a message fits in one request and in the browser's storage. */
const LONGEST = 2_000_000;
const ID = 'composer';

export function focusComposer(): void {
  document.getElementById(ID)?.focus();
}

export function Composer({ draft, folder, view, workspace, starting, onSend }: Props): ReactNode {
  const [t, isPhone, menu] = [useT(), usePhone(), useId()];
  const [{ text, files }] = drafts.useRecord(draft);
  const [picks, pick] = usePicks(draft, view, starting);
  const uploads = useUploads().filter((it) => it.draft === draft);
  const box = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);
  const stop = useAction(async () => view && stopChat(view));
  const isAtWork = view?.turn.ended_at === null;
  const canSend = (!!text.trim() || files.length > 0) && uploads.length === 0 && !starting;

  // The menu follows the caret from the first key on, until it is dismissed.
  const [caret, setCaret] = useState<number | null>(null);
  const [chosen, setChosen] = useState(0);
  const trigger = caret === null ? null : triggerAt(text, caret);
  const slashes = useSlashes(folder, picks.agent, text.startsWith('/'));
  const found = useSuggestions(trigger, draft, slashes);
  const active = Math.min(chosen, found.items.length - 1);
  const suggested = found.items[active];

  const write = (text: string) => changeDraft(draft, () => ({ text }));
  const launch = async (workflow: string, task: string) => {
    const { agent, model } = picks;
    const who = { agent: agent || undefined, model: model || undefined };
    // Uploads lie in Flowsmith's home, which the sandbox hides from a run's agents.
    if (files.length > 0) toast(t('filesStay'), { description: t('filesStayText'), duration: 10_000 });
    const where = workspace ? { workspace: workspace.id } : { folder };
    if (await launchRun({ ...where, chat: view?.id, workflow, task: task.trim(), ...who })) write('');
  };
  const accept = ({ kind, name }: Suggestion) => {
    if (!trigger) return;
    const next = complete(text, trigger, name);
    flushSync(() => {
      write(next.text);
      setCaret(null);
    });
    box.current?.setSelectionRange(next.caret, next.caret);
    if (kind === 'workflow') void launch(name, text.slice(trigger.end));
  };
  /** Sent before the workflows were read. If it names one, a chat's agent must not set to work on it. */
  const held = useRef<string>(null);
  const send = () => {
    if (!canSend) return;
    if (text.length > LONGEST) return void toast.error(t('tooLong'), { description: t('nameIt') });
    setCaret(null);
    const [word = '', name = ''] = /^\/(\S+)/.exec(text) ?? [];
    if (name && !slashes.workflows) return void (held.current = text);
    const named = slashes.items.findLast((it) => it.name === name);
    const isWorkflow = named ? named.kind === 'workflow' : slashes.workflows?.includes(name);
    if (isWorkflow) return void launch(name, text.slice(word.length));
    if (!view) keepHabit(draft, picks);
    const said = text.trim() ? text : t('seeAttached');
    post(draft, { text: said, files, picks, folder, session: view?.id ?? null }).catch(showRefusal);
    drafts.set(draft, null);
    onSend?.();
  };
  useEffect(() => {
    if (!slashes.workflows) return;
    const isDue = held.current === text;
    held.current = null;
    if (isDue) send();
  });

  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    if (isComposing(event)) return;
    const { key, shiftKey, altKey } = event;
    const isEnter = key === 'Enter' && !shiftKey && !altKey;
    if (isSubmit(event)) send();
    else if (key === 'Escape') {
      if (trigger) setCaret(null);
      else if (isAtWork && !event.repeat) stop.mutate();
      else event.currentTarget.blur();
    } else if (trigger && (suggested || found.isPending) && (isEnter || (key === 'Tab' && !shiftKey))) {
      if (suggested && !(found.isPending && trigger.sign === '@')) accept(suggested);
    } else if (suggested && (key === 'ArrowDown' || key === 'ArrowUp')) {
      setChosen((active + (key === 'ArrowDown' ? 1 : found.items.length - 1)) % found.items.length);
    } else if (isEnter && !isPhone) send();
    else return;
    event.preventDefault();
  };

  useLayoutEffect(() => {
    // On a phone, the keyboard would cover what there is to read.
    if (isPhone || isFocusChosen() || document.activeElement?.closest('input, textarea, [role=dialog]'))
      return;
    // A menu that was opened while this loaded would close.
    if (document.querySelector('[role=menu][data-state=open]')) return;
    box.current?.focus();
    box.current?.setSelectionRange(LONGEST, LONGEST);
  }, [isPhone]);
  useCommands([
    { label: t('focus'), icon: MessageSquareText, keys: 'i', run: focusComposer },
    { label: t('attach'), icon: Paperclip, run: () => chooser.current?.click() },
    isAtWork && { label: t('stopTurn'), icon: Square, keys: 'Escape', run: () => stop.mutate() },
  ]);

  return (
    <div>
      <div className={css.box}>
        {trigger && (
          <Suggestions id={menu} found={found} active={active} onActive={setChosen} onPick={accept} />
        )}
        <Files draft={draft} files={files} uploads={uploads} />
        <div className={css.line}>
          <textarea
            ref={box}
            id={ID}
            rows={2}
            value={text}
            aria-label={t('message')}
            aria-autocomplete="list"
            aria-controls={suggested && menu}
            aria-activedescendant={suggested && `${menu}-${active}`}
            placeholder={t(isAtWork ? 'placeholderQueue' : view ? 'placeholderReply' : 'placeholder')}
            onChange={({ target }) => {
              write(target.value);
              setCaret(target.selectionEnd);
              setChosen(0);
            }}
            onSelect={({ currentTarget }) => caret !== null && setCaret(currentTarget.selectionEnd)}
            onBlur={() => setCaret(null)}
            onKeyDown={onKeyDown}
            onPaste={(event) => {
              const { files, types } = event.clipboardData;
              // A spreadsheet or a word processor adds a picture of the text that was copied.
              if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return;
              event.preventDefault();
              attach(draft, files);
            }}
          />
          <input
            ref={chooser}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              attach(draft, [...(target.files ?? [])]);
              target.value = '';
            }}
          />
          <IconButton icon={Paperclip} label={t('attach')} onClick={() => chooser.current?.click()} />
          {isAtWork && (
            <IconButton
              look="plain"
              className={css.stop}
              icon={Square}
              label={t('stop')}
              keys="Escape"
              busy={stop.isPending}
              onClick={() => stop.mutate()}
            />
          )}

          <IconButton
            look="primary"
            icon={ArrowUp}
            label={t(isAtWork ? 'queue' : 'send')}
            keys="Enter"
            disabled={!canSend}
            onMouseDown={(event) => event.preventDefault()}
            onClick={send}
          />
        </div>
      </div>
      <Settings picks={picks} onChange={pick} context={view?.context} />
    </div>
  );
}
