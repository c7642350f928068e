// A virtual tree of files, with the keys that a tree is expected to have.

import { ChevronDown, ChevronRight } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
} from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { visible } from '../code/text';
import css from './Changes.module.css';

export interface TreeItem {
  id: string;
  name: string;
  depth: number;
}

interface Props<T> {
  label: string;
  /** Those that show, in order. */
  items: T[];
  selected: string | null;
  /** `undefined` for what is no folder. */
  isOpen: (item: T) => boolean | undefined;
  onToggle: (item: T) => void;
  onChoose: (item: T) => void;
  /** What comes before a file's name. */
  icon: (item: T) => ReactNode;
  /** What comes after any name. */
  detail: (item: T) => ReactNode;
}

export function Tree<T extends TreeItem>(props: Props<T>): ReactNode {
  const { label, items, selected, isOpen, onToggle, onChoose, icon, detail } = props;
  const prefix = useId();
  const list = useRef<VirtualizerHandle>(null);
  const [cursor, setCursor] = useState({ id: selected, selected });
  const find = (id: string | null) => items.findIndex((item) => item.id === id);
  const active = Math.max(find(cursor.selected === selected ? cursor.id : selected), 0);

  const isListed = find(selected) >= 0;
  const follow = useEffectEvent(() => list.current?.scrollToIndex(find(selected), { align: 'nearest' }));
  useEffect(() => {
    if (isListed) follow();
  }, [selected, isListed]);

  const press = (item: T) => {
    setCursor({ id: item.id, selected });
    (isOpen(item) === undefined ? onChoose : onToggle)(item);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const item = items[active];
    if (!item || event.altKey || event.ctrlKey || event.metaKey) return;
    const move = (index: number) => {
      if (!items[index]) return;
      setCursor({ id: items[index].id, selected });
      list.current?.scrollToIndex(index, { align: 'nearest' });
    };
    const parent = () => items.findLastIndex((it, at) => at < active && it.depth < item.depth);
    const keys: Record<string, (() => void) | undefined> = {
      ArrowDown: () => move(active + 1),
      ArrowUp: () => move(active - 1),
      Home: () => move(0),
      End: () => move(items.length - 1),
      ArrowRight: () => (isOpen(item) === false ? onToggle(item) : isOpen(item) && move(active + 1)),
      ArrowLeft: () => (isOpen(item) ? onToggle(item) : move(parent())),
      Enter: () => press(item),
      ' ': () => press(item),
    };
    if (keys[event.key]) event.preventDefault();
    keys[event.key]?.();
  };

  return (
    <div
      role="tree"
      aria-label={label}
      aria-activedescendant={prefix + active}
      tabIndex={0}
      className={css.tree}
      onKeyDown={onKeyDown}
    >
      <Virtualizer ref={list} data={items} keepMounted={[active]}>
        {(item, index) => (
          <div
            key={item.id}
            id={prefix + index}
            role="treeitem"
            aria-level={item.depth + 1}
            aria-expanded={isOpen(item)}
            aria-selected={item.id === selected}
            data-active={index === active || undefined}
            className={css.branch}
            style={{ ['--depth' as string]: item.depth }}
            onClick={() => press(item)}
          >
            {isOpen(item) === undefined ? icon(item) : isOpen(item) ? <ChevronDown /> : <ChevronRight />}
            <span className="truncate spacer" title={visible(item.name)}>
              {visible(item.name)}
            </span>
            {detail(item)}
          </div>
        )}
      </Virtualizer>
    </div>
  );
}

/** `set`, with `id` if it lacked it and without it if not. */
export function toggled(set: ReadonlySet<string>, id: string): Set<string> {
  const next = new Set(set);
  if (!next.delete(id)) next.add(id);
  return next;
}
