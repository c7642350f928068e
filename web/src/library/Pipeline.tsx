// The stages of a workflow in order, with a slot for hooks before, between and after them.

import clsx from 'clsx';
import {
  ArrowDown,
  ArrowUp,
  Bot,
  Layers,
  Link2,
  Plus,
  Settings2,
  SquareTerminal,
  TriangleAlert,
  Webhook,
} from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import { usePhrase } from '../gates/phrases';
import { useCommon } from '../i18n/common';
import { call } from '../protocol/client';
import type { LibraryEntry } from '../protocol/generated';
import { useAction, useAgentName } from '../protocol/queries';
import { Button, IconButton } from '../ui/Button';
import { Menu, MenuItem, MenuRule } from '../ui/Menu';
import { Empty } from '../ui/States';
import { Badge } from '../ui/Status';
import { STARTERS } from './actions';
import { type Origin, useEditing } from './editing';
import css from './Editor.module.css';
import { addHook, addReference, addStage, move } from './edits';
import { isSame, keyOf, visible } from './files';
import { useT } from './messages';
import {
  flagOf,
  type Flow,
  flowOf,
  isIn,
  type Item,
  type Keys,
  listOf,
  type Slot,
  slotsOf,
  type Spot,
  spotFinder,
  textOf,
} from './model';

interface Props {
  flow: Flow;
  /** Without it, the workflow's own settings are. */
  selected?: Item;
  originOf: (stage: Item) => Origin | undefined;
  titleOf: (item: Item) => string;
  onOpen: (spot: Spot | null) => void;
  onMoved: (spot: Spot) => void;
  onRemove: (item: Item) => void;
}

export function Pipeline({ flow, selected, originOf, titleOf, onOpen, onMoved, onRemove }: Props): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { at, entries, text, problems, readOnly, apply } = useEditing();
  const [dragged, setDragged] = useState<Item | null>(null);
  const [news, setNews] = useState('');
  const faulty = useMemo(
    () => (problems.length > 0 ? problems.map(({ line }) => line).map(spotFinder(text)) : []),
    [problems, text],
  );
  const slots = slotsOf(flow);
  const strays = flow.hooks.filter((hook) => !slots.some((slot) => isIn(hook, slot)));

  /** `row` is what it may change places with. */
  const card = (item: Item, row: Item[]) => {
    const [place, title, isStage] = [row.indexOf(item), titleOf(item), item.list === 'stages'];
    const keys = { ...originOf(item)?.keys, ...item.keys };
    const shift = (moved: Item, to: Item | undefined) => {
      if (!to || to === moved) return;
      apply((text) => move(text, moved, to.index));
      onMoved({ list: to.list, index: to.index });
      setNews(t('moved', { name: titleOf(moved), number: row.indexOf(to) + 1, total: row.length }));
    };
    const onKeyDown = (event: KeyboardEvent) => {
      const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (readOnly || !((by && event.altKey) || event.key === 'Delete')) return;
      event.preventDefault();
      if (by) shift(item, row[place + by]);
      else onRemove(item);
    };
    const Icon = 'prompt' in keys ? Bot : SquareTerminal;
    return (
      <div
        key={keyIn(row, item)}
        className={clsx(css.card, !isStage && css.hook)}
        data-selected={item === selected}
        data-dragged={item === dragged}
        draggable={!readOnly}
        onDragStart={() => setDragged(item)}
        onDragEnd={() => setDragged(null)}
        onDragOver={(event) => dragged && row.includes(dragged) && event.preventDefault()}
        onDrop={() => dragged && shift(dragged, item)}
      >
        <button
          type="button"
          data-stop
          aria-current={item === selected}
          aria-keyshortcuts={readOnly ? undefined : 'Alt+ArrowUp Alt+ArrowDown Delete'}
          onClick={() => onOpen(item)}
          onKeyDown={onKeyDown}
        >
          <span className="unseen">{t(isStage ? 'stageNumber' : 'hook', { number: place + 1 })}</span>
          {isStage ? (
            <span className={css.number} aria-hidden>
              {place + 1}
            </span>
          ) : (
            <Icon className="dim" />
          )}
          <span className={css.words}>
            <span>
              <strong className="truncate">{title}</strong>
              {originOf(item) && <Link2 className="dim" />}
              {faulty.some((it) => it?.list === item.list && it.index === item.index) && (
                <Badge tone="bad" icon={TriangleAlert}>
                  {t('problem')}
                </Badge>
              )}
            </span>
            {isStage && <Facts keys={keys} />}
          </span>
        </button>
        {!readOnly && row.length > 1 && (
          <span className={css.movers}>
            {([-1, 1] as const).map((by) => (
              <IconButton
                key={by}
                small
                icon={by < 0 ? ArrowUp : ArrowDown}
                label={t(by < 0 ? 'moveUp' : 'moveDown', { name: title })}
                keys={by < 0 ? 'Alt+↑' : 'Alt+↓'}
                aria-disabled={!row[place + by] || undefined}
                onClick={() => shift(item, row[place + by])}
              />
            ))}
          </span>
        )}
      </div>
    );
  };
  const slot = (slot: Slot, label: string) => {
    const hooks = flow.hooks.filter((hook) => isIn(hook, slot));
    return (
      <div className={css.slot} role="group" aria-label={label}>
        <div className={css.slotHead}>
          {slot.when !== 'after-stage' && <span className="spacer">{label}</span>}
          {!readOnly && (
            <HookMenu
              slot={slot}
              label={label}
              onAdded={() => onOpen({ list: 'hooks', index: flow.hooks.length })}
            />
          )}
        </div>
        {hooks.map((hook) => card(hook, hooks))}
      </div>
    );
  };
  const add = (change: (text: string) => string) => {
    apply(change);
    onOpen({ list: 'stages', index: flow.stages.length });
  };

  return (
    <section className={css.pipeline} aria-label={t('pipeline')}>
      <div className={css.card} data-selected={!selected}>
        <button type="button" data-stop aria-current={!selected} onClick={() => onOpen(null)}>
          <Settings2 className="dim" />
          <strong>{t('settings')}</strong>
        </button>
      </div>
      {slot({ when: 'before-run' }, common('when.before-run'))}
      {flow.stages.length === 0 && <Empty small title={t('noStages')} />}
      {flow.stages.map((stage) => (
        <div key={keyIn(flow.stages, stage)}>
          {card(stage, flow.stages)}
          {slot({ when: 'after-stage', stage: stage.id }, common('after', { name: titleOf(stage) }))}
        </div>
      ))}
      {!readOnly && (
        <Menu
          align="start"
          trigger={
            <Button icon={Plus} className={css.addStage}>
              {t('addStage')}
            </Button>
          }
        >
          <MenuItem icon={Plus} onSelect={() => add((text) => addStage(text, 'custom', STARTERS.stage))}>
            {t('customStage')}
          </MenuItem>
          <Offers
            entries={visible(entries, 'stage', at.source)}
            onChoose={({ name }) => add((text) => addReference(text, name))}
          />
        </Menu>
      )}
      {slot({ when: 'after-run' }, common('when.after-run'))}
      {strays.length > 0 && (
        <div className={css.slot} role="group" aria-label={t('notPlaced')}>
          <div className={css.slotHead}>{t('notPlaced')}</div>
          {strays.map((hook) => card(hook, [hook]))}
        </div>
      )}
      <p className={css.aside}>{t('ending')}</p>
      <span className="unseen" aria-live="polite">
        {news}
      </span>
    </section>
  );
}

/** By id, so that the focus moves with a card. In a half-written file ids may repeat. */
function keyIn(row: Item[], item: Item): string {
  return `${item.id} ${row.filter(({ id }) => id === item.id).indexOf(item)}`;
}

function Facts({ keys }: { keys: Keys }): ReactNode {
  const [t, common, nameOf] = [useT(), useCommon(), useAgentName()];
  const lenses = listOf(keys.lenses).length;
  const facts = [
    [nameOf(textOf(keys.use)), textOf(keys.model)].filter(Boolean).join(' '),
    lenses > 0 ? t('lensCount', { count: lenses }) : keys.scope === 'projects' && t('scope.projects'),
    (keys.tier === 'read-only' || keys.tier === 'full-access') && common(`tier.${keys.tier}`),
    flagOf(keys.contract) ? t('contract') : textOf(keys.document) && t('document'),
    flagOf(keys.checks) && t('checks'),
    flagOf(keys.gate) && t('gate'),
  ];
  return <small>{facts.filter(Boolean).join(' · ') || t('runsAgent')}</small>;
}

function Offers({
  entries,
  onChoose,
}: {
  entries: LibraryEntry[];
  onChoose: (entry: LibraryEntry) => void;
}): ReactNode {
  const phrase = usePhrase();
  return (
    <>
      {entries.length > 0 && <MenuRule />}
      {entries.map((entry) => (
        <MenuItem
          key={entry.name}
          icon={entry.kind === 'hook' ? Webhook : Layers}
          textValue={entry.name}
          disabled={!!entry.problem}
          onSelect={() => onChoose(entry)}
        >
          <span className={css.offer}>
            {entry.name}
            <small>{entry.problem ?? phrase(entry.description ?? entry.title ?? '')}</small>
          </span>
        </MenuItem>
      ))}
    </>
  );
}

function HookMenu({ slot, label, onAdded }: { slot: Slot; label: string; onAdded: () => void }): ReactNode {
  const t = useT();
  const { workspace, entries, apply } = useEditing();
  const add = (name: string, keys: Keys) => {
    apply((text) => addHook(text, name, keys, slot));
    onAdded();
  };
  // A project's come last, so that it cannot put a command behind a name that the person knows.
  const known = visible(entries, 'hook', 'user');
  const projects = visible(entries, 'hook', 'project').filter(
    ({ name }) => !known.some((it) => isSame(it.name, name)),
  );
  const copy = useAction(async (entry: LibraryEntry) => {
    const { text } = await call('library/read', keyOf(entry, workspace));
    add(entry.name, flowOf(text)?.keys ?? {});
  });
  const trigger = (
    <Button small look="quiet" icon={Plus} aria-label={t('addHookAt', { place: label })}>
      {t('hook')}
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuItem icon={SquareTerminal} onSelect={() => add('command', { run: '' })}>
        {t('newCommandHook')}
      </MenuItem>
      <MenuItem icon={Bot} onSelect={() => add('agent', { prompt: '' })}>
        {t('newAgentHook')}
      </MenuItem>
      <Offers entries={[...known, ...projects]} onChoose={copy.mutate} />
    </Menu>
  );
}
