// A comment under its lines: as it was saved, or in its field.

import { MessageSquare, Pencil, Trash2 } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import { Patch } from '../code/Patch';
import { useCommon } from '../i18n/common';
import { Button, IconButton, Keys } from '../ui/Button';
import { TextArea } from '../ui/Field';
import { isComposing, isSubmit } from '../ui/keys';
import { Badge } from '../ui/Status';
import { toast } from '../ui/toast';
import { changeComments, drafts } from './comments';
import css from './Diff.module.css';
import type { Comment } from './feedback';
import { linesLabel, useT } from './messages';
import { useReview, useReviewState } from './review';

const QUOTED_LINES = 12;

export function CommentRow(props: { comment: Comment; loose: boolean; right: boolean }): ReactNode {
  const { comment, loose, right } = props;
  const { id, on, text, outdated } = comment;
  const [t, common] = [useT(), useCommon()];
  const review = useReview();
  const [draft, setDraft] = drafts.useRecord(id);
  const isOpened = useReviewState((state) => state.opened === id);
  const card = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const isEditing = draft !== null || !text;

  useEffect(() => {
    if (!isOpened || !field.current) return;
    field.current.focus({ preventScroll: true });
    field.current.selectionStart = field.current.value.length;
    card.current?.scrollIntoView({ block: 'nearest' });
    review.setState({ opened: null });
  }, [review, isOpened, isEditing]);

  /** Gives the focus back to the line above, so that the keys go on from there. */
  const leave = () => {
    const above = card.current?.closest('[data-row]')?.previousElementSibling;
    const number = above?.querySelector<HTMLElement>(`[data-number="${on?.to.side}"]`);
    (number ?? card.current?.closest<HTMLElement>('[role=region]'))?.focus({ preventScroll: true });
    setDraft(null);
  };
  const drop = () => changeComments(review.of, (all) => all.filter((it) => it.id !== id));
  const save = () => {
    const text = draft?.trim();
    if (text) changeComments(review.of, (all) => all.map((it) => (it.id === id ? { ...it, text } : it)));
    if (text) leave();
  };
  const cancel = () => {
    leave();
    if (!text) drop();
  };
  const remove = () => {
    leave();
    drop();
    const onClick = () => changeComments(review.of, (all) => [...all, comment]);
    toast(t('commentDeleted'), { action: { label: common('undo'), onClick } });
  };
  const edit = () => {
    setDraft(text);
    review.setState({ opened: id });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isSubmit(event)) save();
    // Escape never throws away what was typed.
    else if (event.key === 'Escape' && !isComposing(event) && (draft ?? '').trim() === text) cancel();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  const label = linesLabel(t, on);
  return (
    <div className={css.commentRow} data-right={right || undefined}>
      <div ref={card} role="group" aria-label={t('commentAt', { lines: label })} className={css.comment}>
        <div className={css.commentHead}>
          <MessageSquare />
          <span className="truncate">{label}</span>
          {outdated && <Badge tone="warn">{t('outdated')}</Badge>}
          <span className="spacer" />
          {!isEditing && <IconButton small icon={Pencil} label={t('editComment')} onClick={edit} />}
          {!isEditing && <IconButton small icon={Trash2} label={t('deleteComment')} onClick={remove} />}
        </div>
        {loose && on && (
          <div className={css.quote}>
            <Patch text={on.quote.slice(0, QUOTED_LINES).join('\n')} />
          </div>
        )}
        {isEditing ? (
          <>
            <TextArea
              ref={field}
              aria-label={t('comment')}
              placeholder={t('commentHint')}
              value={draft ?? ''}
              onChange={(event) => setDraft(event.target.value)}
              onKeyDown={onKeyDown}
            />
            <div className={css.commentFoot}>
              <span className="dim truncate">
                {!text && on && t(matchMedia('(hover: none)').matches ? 'rangeByTouch' : 'rangeByMouse')}
              </span>
              <Button small look="quiet" onClick={cancel}>
                {common('cancel')}
              </Button>
              <Button small disabled={!draft?.trim()} onClick={save}>
                {text ? common('save') : t('addComment')}
                <Keys binding="$mod+Enter" />
              </Button>
            </div>
          </>
        ) : (
          <p>{text}</p>
        )}
      </div>
    </div>
  );
}
