// The messages that wait for the turn to end.

import { Pencil, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommon } from '../i18n/common';
import { call } from '../protocol/client';
import type { SessionView, TurnView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { Unsent } from '../transcript/Message';
import { IconButton } from '../ui/Button';
import { toast } from '../ui/toast';
import css from './Chat.module.css';
import { focusComposer } from './Composer';
import { draftOf, returnToDraft } from './drafts';
import { useT } from './messages';
import type { Outgoing } from './outbox';
import { QueueLine } from './QueueLine';

export function Queue({ view, unsent }: { view: SessionView; unsent: Outgoing[] }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const restore = (turn: TurnView) => {
    returnToDraft(view.id, draftOf(turn));
    focusComposer();
  };
  const takeBack = useAction(async ({ number, edits }: { number: number; edits: boolean }) => {
    const { turn } = await call('session/unqueue', { session: view.id, turn: number });
    if (edits) restore(turn);
    else toast(t('takenBack'), { action: { label: t('editIt'), onClick: () => restore(turn) } });
  });
  if (view.queue.length + unsent.length === 0) return null;
  return (
    <ul className={css.queue} aria-label={t('waiting')} tabIndex={0}>
      {view.queue.map(({ number, message, attachments }) => (
        <QueueLine key={number} text={message} files={attachments.length}>
          <span className="dim wide-only">{common('status.queued')}</span>
          {[true, false].map((edits) => (
            <IconButton
              key={String(edits)}
              needs="full"
              small
              icon={edits ? Pencil : X}
              label={edits ? t('edit') : common('remove')}
              disabled={takeBack.isPending}
              onClick={() => takeBack.mutate({ number, edits })}
            />
          ))}
        </QueueLine>
      ))}
      {unsent.map(({ command, text, files }) => (
        <QueueLine key={command} text={text} files={files.length}>
          <Unsent />
        </QueueLine>
      ))}
    </ul>
  );
}
