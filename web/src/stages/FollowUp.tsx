// Where a person talks to the present stage, and what they have said that still waits for its turn.

import { ArrowUp, MessageSquareText } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { useCommands } from '../app/commands';
import chat from '../chat/Chat.module.css';
import css from '../chat/Composer.module.css';
import { changeDraft, drafts } from '../chat/drafts';
import { QueueLine } from '../chat/QueueLine';
import { usePhrase } from '../gates/phrases';
import { may, offers } from '../hosts/here';
import { useCommon } from '../i18n/common';
import type { RunView, StageView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { control } from '../runs/control';
import { usePhone } from '../state/preferences';
import { IconButton } from '../ui/Button';
import { isComposing, isSubmit } from '../ui/keys';
import { Picker } from '../ui/Menu';
import { useLaneName } from './lookup';
import { useT } from './messages';
import own from './Stages.module.css';

interface Props {
  run: RunView;
  stage: StageView;
  aim: string | null;
  onAim: (lane: string | null) => void;
  onSent: () => void;
}

export function FollowUp({ run, stage, aim, onAim, onSent }: Props): ReactNode {
  const [t, common, phrase, isPhone] = [useT(), useCommon(), usePhrase(), usePhone()];
  const nameOf = useLaneName(stage);
  const box = useRef<HTMLTextAreaElement>(null);
  const [{ text }] = drafts.useRecord(run.id);
  const workers = stage.workers.filter(({ status }) => status !== 'skipped');
  const lanes = workers.flatMap(({ lane }) => lane ?? []);
  const lane = lanes.find((it) => it === aim) ?? null;
  const isAtWork = workers.some((it) => it.status === 'running' && (!lane || it.lane === lane));
  const queued = workers.flatMap((it) => it.queued.map((message) => ({ message, lane: it.lane })));
  // The words stay in the draft until the daemon has them, and what is typed meanwhile stays after that.
  const say = useAction(async (said: string) => {
    if (!(await control(run, { type: 'say', message: said.trim(), lane }))) return;
    changeDraft(run.id, ({ text }) => ({ text: text.startsWith(said) ? text.slice(said.length) : text }));
    onSent();
  });
  const isOpen = offers(run, 'say');
  const canSend = isOpen && !!text.trim();
  const send = () => canSend && !say.isPending && say.mutate(text);
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    if (isComposing(event)) return;
    if (event.key === 'Escape') event.currentTarget.blur();
    if (isSubmit(event) || (event.key === 'Enter' && !event.shiftKey && !event.altKey && !isPhone)) {
      event.preventDefault();
      send();
    }
  };
  useCommands([
    {
      label: t('followUp'),
      icon: MessageSquareText,
      keys: 'i',
      needs: 'full',
      run: () => box.current?.focus(),
    },
  ]);
  if (!may('full')) return null;
  return (
    <div>
      {queued.length > 0 && (
        <ul className={chat.queue} aria-label={t('queued')} tabIndex={0}>
          {queued.map(({ message, lane }, index) => (
            <QueueLine key={index} text={message} files={0}>
              <span className="dim figures">{lane ? nameOf(lane) : common('status.queued')}</span>
            </QueueLine>
          ))}
        </ul>
      )}
      <div className={css.box}>
        <div className={`${css.line} ${own.say}`}>
          <textarea
            ref={box}
            id="composer"
            rows={1}
            value={text}
            aria-label={t('followUp')}
            placeholder={t(!isOpen ? 'sayLater' : isAtWork ? 'queueFor' : 'sayTo', {
              name: lane ? nameOf(lane) : phrase(stage.title),
            })}
            onChange={({ target }) => changeDraft(run.id, () => ({ text: target.value }))}
            onKeyDown={onKeyDown}
          />
          {lanes.length > 1 && (
            <Picker
              look="quiet"
              label={t('to')}
              value={lane ?? ''}
              options={[
                { value: '', label: t('allLanes') },
                ...lanes.map((value) => ({ value, label: nameOf(value) })),
              ]}
              onChange={(value) => onAim(value || null)}
            />
          )}
          <IconButton
            look="primary"
            icon={ArrowUp}
            label={t('send')}
            keys="Enter"
            disabled={!canSend}
            busy={say.isPending}
            onMouseDown={(event) => event.preventDefault()}
            onClick={send}
          />
        </div>
      </div>
    </div>
  );
}
