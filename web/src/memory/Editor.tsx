// The form that adds or edits a learning. What is typed stays in the browser until it is saved or discarded.

import { PencilLine, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common';
import { call } from '../protocol/client';
import type { Learning } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { useAction } from '../protocol/queries';
import { records } from '../state/records';
import { Button } from '../ui/Button';
import { Dialog, show } from '../ui/Dialog';
import { Checkbox, Field, Input, TextArea } from '../ui/Field';
import { isSubmit } from '../ui/keys';
import { Picker } from '../ui/Menu';
import { Failure } from '../ui/States';
import { Note } from '../ui/Status';
import { toast } from '../ui/toast';
import { latestOf } from './following';
import css from './Memory.module.css';
import { t, useT } from './messages';
import { PlainText } from './PlainText';
import { refreshLearnings } from './queries';

const DAY_SECONDS = 86_400;
const DAYS = [1, 7, 30, 90, 365];

interface Draft {
  key: string;
  namespace: string;
  value: string;
  tags: string;
  cites: string;
  /** Days, with `0` for never. Empty leaves it as it is. */
  days: string;
  everyone: boolean;
  /** The `updated_at` of the learning when the typing began. */
  seen: number | null;
}

const drafts = records<Draft | null>('learning-draft', 1, null);

function draftOf(learning?: Learning): Draft {
  return {
    key: learning?.key ?? '',
    namespace: learning?.namespace ?? '',
    value: learning?.value ?? '',
    tags: learning?.tags.join(', ') ?? '',
    cites: learning?.cites.join('\n') ?? '',
    days: learning?.expires_at ? '' : '0',
    everyone: false,
    seen: learning?.updated_at ?? null,
  };
}

const listOf = (text: string, between: RegExp) =>
  text
    .split(between)
    .map((it) => it.trim())
    .filter(Boolean);

const redactionsIn = (text: string) => text.split('[redacted]').length - 1;

async function store(folder: string, draft: Draft, old?: Learning): Promise<Learning> {
  const { key, namespace, value, days, everyone } = draft;
  const [tags, cites] = [listOf(draft.tags, /[,，]/), listOf(draft.cites, /\n/)];
  const [lesson, ttl] = [{ folder, value, tags, cites, everyone }, Number(days) * DAY_SECONDS];
  if (old) {
    const edited = await call('memory/edit', {
      ...lesson,
      id: old.id,
      seen: old.updated_at,
      ttl: days ? ttl : null,
      // A tag that was stored elsewhere may have a comma in it.
      tags: draft.tags === draftOf(old).tags ? null : tags,
    });
    const count = redactionsIn(edited.value) - redactionsIn(value);
    if (count > 0) toast(t('redacted', { count }));
    return edited;
  }
  const stored = await call('memory/store', {
    ...lesson,
    key: key.trim(),
    namespace: namespace.trim() || null,
    ttl: ttl || null,
    only_new: true,
  });
  if (stored.outcome === 'merged') toast(t('merged', { key: stored.key }));
  if (stored.redacted > 0) toast(t('redacted', { count: stored.redacted }));
  return stored;
}

/** Without a learning, it makes one. It gives what was saved. */
export function editLearning(folder: string, learning?: Learning): Promise<Learning | undefined> {
  return show<Learning>((close) => <Editor folder={folder} learning={learning} close={close} />);
}

function Editor({
  folder,
  learning,
  close,
}: {
  folder: string;
  learning?: Learning;
  close: (saved?: Learning) => void;
}): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [typed, setTyped] = drafts.useRecord(JSON.stringify([folder, learning?.namespace, learning?.key]));
  const [isResumed, setIsResumed] = useState(!!typed);
  const [latest, setLatest] = useState(learning);
  const [isDeleted, setIsDeleted] = useState(false);
  const draft = typed ?? draftOf(latest);
  const hasChanged = !isDeleted && latest && latest.updated_at !== draft.seen;
  const set = (change: Partial<Draft>) => setTyped({ ...draft, ...change });

  const saving = useAction(
    async () => {
      try {
        const saved = await store(folder, draft, isDeleted ? undefined : latest).finally(refreshLearnings);
        close(saved);
        setTyped(null);
      } catch (error) {
        const isOutdated = error instanceof CallError && ['refused', 'not-found'].includes(error.reason);
        if (!latest || !isOutdated) throw error;
        const now = await latestOf(folder, latest.id, latest);
        if (now ? now.key !== latest.key || now.updated_at === latest.updated_at : isDeleted) throw error;
        setIsDeleted(!now);
        setLatest(now ?? latest);
      }
    },
    { inline: true },
  );
  const isReady = !!draft.key.trim() && !!draft.value.trim();
  const save = () => isReady && !saving.isPending && saving.mutate();
  const discard = (
    <Button
      small
      onClick={() => {
        setTyped(null);
        setIsResumed(false);
      }}
    >
      {t('discard')}
    </Button>
  );
  const text = (name: 'key' | 'namespace' | 'value' | 'tags' | 'cites') => ({
    value: draft[name],
    onChange: (event: { target: { value: string } }) => set({ [name]: event.target.value }),
  });
  const lifetimes = [
    ...(latest?.expires_at ? [{ value: '', label: t('asBefore') }] : []),
    { value: '0', label: t('never') },
    ...DAYS.map((count) => ({ value: String(count), label: t('inDays', { count }) })),
  ];
  return (
    <Dialog
      wide
      title={learning ? t('editTitle', { key: learning.key }) : t('add')}
      onClose={() => close()}
      onSubmit={save}
      actions={
        <Button type="submit" look="primary" disabled={!isReady} busy={saving.isPending}>
          {isDeleted ? t('storeAgain') : hasChanged ? t('replace') : common('save')}
        </Button>
      }
    >
      {hasChanged ? (
        <div role="alert" className={css.form}>
          <Note tone="warn" icon={TriangleAlert} action={discard}>
            {t('changedMeanwhile')}
          </Note>
          <blockquote className={css.theirs}>
            <PlainText text={latest.value} />
          </blockquote>
        </div>
      ) : (
        isResumed && (
          <Note icon={PencilLine} action={discard}>
            {t('resumed')}
          </Note>
        )
      )}
      {isDeleted && (
        <div role="alert">
          <Note tone="warn" icon={TriangleAlert}>
            {t('deletedMeanwhile')}
          </Note>
        </div>
      )}
      {saving.error && <Failure error={saving.error} />}
      <div className={css.form} onKeyDown={(event) => isSubmit(event) && save()}>
        {!learning && (
          <div className={css.pair}>
            <Field label={t('key')}>
              <Input autoFocus placeholder="retry-limits" {...text('key')} />
            </Field>
            <Field label={t('namespace')}>
              <Input placeholder="default" {...text('namespace')} />
            </Field>
          </div>
        )}
        <Field label={t('text')} hint={t('textHint')}>
          <TextArea autoFocus={!!learning} className={css.lesson} {...text('value')} />
        </Field>
        <div className={css.pair}>
          <Field label={t('tags')} hint={t('tagsHint')}>
            <Input {...text('tags')} />
          </Field>
          <Field label={t('expires')}>
            <Picker
              label={t('expires')}
              value={draft.days}
              options={lifetimes}
              onChange={(days) => set({ days })}
            />
          </Field>
        </div>
        <Field label={t('cites')} hint={t('citesHint')}>
          <TextArea className="mono" spellCheck={false} {...text('cites')} />
        </Field>
        {!learning && (
          <Checkbox
            label={t('forEveryone')}
            checked={draft.everyone}
            onChange={(everyone) => set({ everyone })}
          />
        )}
      </div>
    </Dialog>
  );
}
