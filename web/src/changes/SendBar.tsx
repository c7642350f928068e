// The bar under the diffs that lists the comments and sends them to an agent.

import { ChevronUp, MessageSquare, SendHorizontal } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useLocation } from 'wouter';
import { useCommands } from '../app/commands';
import { visible } from '../code/text';
import { baseName } from '../i18n/format';
import { useAction } from '../protocol/queries';
import { useRun } from '../protocol/watches';
import { useChoice } from '../review/choice';
import { Button, CopyButton } from '../ui/Button';
import { TextArea } from '../ui/Field';
import { isSubmit } from '../ui/keys';
import { Menu, MenuItem, Picker } from '../ui/Menu';
import css from './Changes.module.css';
import { clearComments, type Comment, feedbackText, notes, useComments } from './comments';
import { linesLabel, useT } from './messages';
import { type Recipient, useRecipients } from './recipient';
import { useReview } from './review';

const FixBar = lazy(() => import('../review/FixBar').then((it) => ({ default: it.FixBar })));

export function SendBar({ onShow }: { onShow: (comment: Comment) => void }): ReactNode {
  const t = useT();
  const { of } = useReview();
  const [, navigate] = useLocation();
  const comments = useComments(of);
  const recipients = useRecipients(of, comments);
  const run = useRun(of.startsWith('r') ? of : null).data;
  const hasFindings = useChoice(run).chosen.length > 0;
  const [note, setNote] = notes.useRecord(of);
  const [chosen, setChosen] = useState<string>();
  const recipient = recipients?.find(({ value }) => value === chosen) ?? recipients?.[0];
  const sending = useAction(async ({ send }: Recipient) => {
    const address = await send(comments, note);
    clearComments(of, comments);
    setNote(null);
    return address;
  });
  const send = () =>
    recipient &&
    !sending.isPending &&
    sending.mutate(recipient, { onSuccess: (address) => navigate(address) });
  useCommands([
    comments.length > 0 && !hasFindings && recipient && { label: t('send'), icon: SendHorizontal, run: send },
  ]);

  const trigger = (
    <Button look="quiet" icon={MessageSquare}>
      {t('comments', { count: comments.length })}
      <ChevronUp />
    </Button>
  );
  const menu = comments.length > 0 && (
    <Menu trigger={trigger} align="start">
      {comments.map((comment) => (
        <MenuItem key={comment.id} onSelect={() => onShow(comment)}>
          <span className={css.listed}>
            <span className="truncate">{comment.text}</span>
            <small className="dim truncate">
              {visible(baseName(comment.path))} ·{' '}
              {comment.outdated ? t('outdated') : linesLabel(t, comment.on)}
            </small>
          </span>
        </MenuItem>
      ))}
    </Menu>
  );
  if (run && hasFindings) {
    return (
      <Suspense>
        <FixBar run={run}>{menu}</FixBar>
      </Suspense>
    );
  }
  if (!menu || !recipients) return null;
  return (
    <div className={css.sendBar} role="group" aria-label={t('sendBar')}>
      {menu}
      {recipient ? (
        <>
          <TextArea
            rows={1}
            className={css.note}
            aria-label={t('note')}
            placeholder={t('note')}
            value={note}
            onChange={(event) => setNote(event.target.value || null)}
            onKeyDown={(event) => isSubmit(event) && send()}
          />
          {(recipients.length > 1 || !of.startsWith('s')) && (
            <span className={css.recipient}>
              <Picker
                look="quiet"
                label={t('sendTo')}
                value={recipient.value}
                options={recipients}
                onChange={setChosen}
              />
            </span>
          )}
          <Button look="primary" icon={SendHorizontal} busy={sending.isPending} onClick={send}>
            {t('send')}
          </Button>
        </>
      ) : (
        <>
          <span className="dim spacer">{t('noRecipient')}</span>
          <CopyButton text={feedbackText(comments)} label={t('copyComments')} />
        </>
      )}
    </div>
  );
}
