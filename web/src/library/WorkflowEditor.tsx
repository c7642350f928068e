// A staged workflow: its pipeline, and beside it the form of what is selected there.

import { BookmarkPlus, SquareArrowOutUpRight, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { navigate } from '../app/address';
import { usePhrase } from '../gates/phrases';
import { useCommon } from '../i18n/common';
import { usePhone } from '../state/preferences';
import { Button, IconButton } from '../ui/Button';
import { Note } from '../ui/Status';
import { toast } from '../ui/toast';
import { type Origin, useEditing, useOrigins } from './editing';
import css from './Editor.module.css';
import { fileOf, refer, remove } from './edits';
import { addressOf, write } from './files';
import { HookForm, StageForm, WorkflowForm } from './forms';
import { useT } from './messages';
import { type Flow, flowOf, type Item, type Spot, textOf } from './model';
import { askName } from './NameDialog';
import { Pipeline } from './Pipeline';

const UNDO = 'library-undo';

export function WorkflowEditor({ flow }: { flow: Flow }): ReactNode {
  const [t, common, phrase] = [useT(), useCommon(), usePhrase()];
  const { text, apply } = useEditing();
  const [spot, setSpot] = useState<Spot | null>(null);
  const originOf = useOrigins(flow);
  const [details, isPhone] = [useRef<HTMLElement>(null), usePhone()];
  const item = spot ? flow[spot.list][spot.index] : undefined;
  const titleOf = (item: Item) =>
    phrase(textOf(item.keys.title ?? originOf(item)?.keys?.title)) || item.id || t('unnamed');

  // Undo puts back a whole text, so it is offered only until the next change.
  const undoable = useRef<string>(null);
  useEffect(() => () => void (text === undoable.current && toast.dismiss(UNDO)), [text]);
  const drop = (gone: Item) => {
    apply((text) => (undoable.current = remove(text, gone)));
    setSpot(null);
    const action = { label: common('undo'), onClick: () => apply(() => text) };
    toast(t('removed', { name: titleOf(gone) }), { id: UNDO, action });
    details.current?.focus({ preventScroll: true });
  };
  const open = (next: Spot | null) => {
    setSpot(next && { list: next.list, index: next.index });
    if (isPhone) details.current?.scrollIntoView();
    else details.current?.scrollTo(0, 0);
  };

  const Form = item?.list === 'hooks' ? HookForm : StageForm;
  const origin = item && originOf(item);
  return (
    <div className={css.columns}>
      <Pipeline
        flow={flow}
        selected={item}
        originOf={originOf}
        titleOf={titleOf}
        onOpen={open}
        onMoved={setSpot}
        onRemove={drop}
      />
      <section ref={details} className={css.details} aria-label={t('details')} tabIndex={-1}>
        <div key={item ? `${item.list} ${item.index}` : ''}>
          {item ? (
            <>
              <Heading item={item} title={titleOf(item)} origin={origin} onRemove={() => drop(item)} />
              <Form flow={flow} spot={item} own={item.keys} base={origin && (origin.keys ?? {})} />
            </>
          ) : (
            <>
              <header>
                <h2>{t('settings')}</h2>
              </header>
              <WorkflowForm spot={null} own={flow.keys} />
            </>
          )}
        </div>
      </section>
    </div>
  );
}

function Heading({
  item,
  title,
  origin,
  onRemove,
}: {
  item: Item;
  title: string;
  origin?: Origin;
  onRemove: () => void;
}): ReactNode {
  const t = useT();
  const { at, workspace, readOnly, apply } = useEditing();
  const [isStage, entry] = [item.list === 'stages', origin?.entry];
  const keep = async () => {
    const becomesReference = isStage && !readOnly;
    const key = await askName({
      title: t('toLibrary'),
      description: becomesReference ? t('toLibraryStage') : undefined,
      action: t('create'),
      kind: isStage ? 'stage' : 'hook',
      source: at.source,
      suggested: item.id,
      // A person's workflow cannot refer to a project's stage.
      workspace: becomesReference && at.source !== 'project' ? undefined : workspace,
      save: (key) => write(key, fileOf({ ...origin?.keys, ...item.keys }), null),
    });
    if (!key) return;
    toast(t('inLibrary', { name: key.name }));
    if (!becomesReference) return;
    apply((text) => {
      const stage = flowOf(text)?.stages.find(({ id }) => id === item.id);
      return stage ? refer(text, stage, key.name) : text;
    });
  };
  const name = textOf(item.keys.stage);
  const edit = entry && (
    <IconButton
      small
      icon={SquareArrowOutUpRight}
      label={t('openNamed', { name })}
      onClick={() => navigate(addressOf(entry, workspace))}
    />
  );
  return (
    <>
      <header>
        <h2 className="truncate">{title}</h2>
        <Button small icon={BookmarkPlus} disabled={origin && !origin.keys} onClick={() => void keep()}>
          {t('toLibrary')}
        </Button>
        {!readOnly && (
          <IconButton small icon={Trash2} label={t('removeNamed', { name: title })} onClick={onRemove} />
        )}
      </header>
      {origin && (
        <Note tone={entry ? 'neutral' : 'warn'} action={edit}>
          {t(entry ? 'refersTo' : 'refersToGone', { name })}
        </Note>
      )}
    </>
  );
}
