// Keeps the reader's place in the list while rows come and go above it.

import { type RefObject, useLayoutEffect, useRef, useState } from 'react';
import type { VirtualizerHandle } from 'virtua';
import { type Layout, nearest } from './rows';

/** The rows at the two edges of the screen, by their owners. */
export interface Sight {
  first?: string;
  last?: string;
}

export interface Place {
  sight: Sight;
  /** Puts a row this far below the top. */
  put: (index: number, below?: number) => void;
  onScroll: () => void;
  onResize: () => void;
}

export function usePlace(
  layout: Layout,
  scroller: RefObject<HTMLElement | null>,
  list: RefObject<VirtualizerHandle | null>,
): Place {
  const [sight, setSight] = useState<Sight>({});
  const shown = useRef(layout);
  const anchor = useRef({ index: 0, below: 0 });
  /** The list knows heights by index, so after a move they are wrong until it has measured the rows again. */
  const holding = useRef(0);

  const onScroll = () => {
    if (!list.current || !scroller.current) return;
    const [{ rows }, { scrollOffset: top, viewportSize: height }] = [shown.current, list.current];
    let index = list.current.findItemIndex(top + 1);
    const [first, last] = [rows[index]?.owner, rows[list.current.findItemIndex(top + height)]?.owner];
    setSight((old) => (old.first === first && old.last === last ? old : { first, last }));
    // A diff that arrives at the top edge grows upwards, away from what is being read.
    const row = rows[index];
    if (row?.type === 'body' && !row.fetched && rows[index + 1]) index++;
    if (!holding.current) anchor.current = { index, below: list.current.getItemOffset(index) - top };
  };
  const restore = () => {
    if (!list.current || !scroller.current) return;
    scroller.current.scrollTop = list.current.getItemOffset(anchor.current.index) - anchor.current.below;
    // The browser's own event comes a frame later, and that frame would show the wrong rows.
    scroller.current.dispatchEvent(new Event('scroll'));
  };
  const put = (index: number, below = 0) => {
    anchor.current = { index, below };
    cancelAnimationFrame(holding.current);
    holding.current = requestAnimationFrame(() => {
      holding.current = requestAnimationFrame(() => {
        holding.current = 0;
        onScroll();
      });
    });
    restore();
  };

  useLayoutEffect(() => {
    const [{ rows }, { index, below }] = [shown.current, anchor.current];
    if (shown.current === layout) return;
    shown.current = layout;
    const row = rows[index];
    if (!row || (index === 0 && below === 0)) return onScroll();
    const found = nearest(layout, row);
    if (found < 0) {
      const next = rows.slice(index).find(({ owner }) => layout.starts.has(owner));
      return put(layout.starts.get(next?.owner ?? '') ?? 0);
    }
    const isSame = layout.rows[found]?.key === row.key;
    if (found === index && isSame) onScroll();
    else put(found, isSame ? below : 0);
  });

  return { sight, put, onScroll, onResize: () => (holding.current ? restore() : onScroll()) };
}
