// Keeps the reader's place in the list while rows come and go above it.

import { type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import type { VirtualizerHandle } from 'virtua';
import { type Layout, nearest } from './rows';

/** The rows at the two edges of the screen, by their owners. */
export interface Sight {
  first?: string;
  last?: string;
}

export interface Place {
  /** The one to show. */
  layout: Layout;
  sight: Sight;
  /** Puts a row this far below the top. */
  put: (index: number, below?: number) => void;
  onScroll: () => void;
  onResize: () => void;
}

interface Anchor {
  index: number;
  /** How far the row is below the top. */
  below: number;
}

/** Where an anchor is in the next layout, if it has to move. */
function carry({ index, below }: Anchor, { rows }: Layout, next: Layout): Anchor | undefined {
  const row = rows[index];
  if (!row || (index === 0 && below === 0)) return;
  const found = nearest(next, row);
  if (found < 0) {
    const following = rows.slice(index).find(({ owner }) => next.starts.has(owner));
    return { index: next.starts.get(following?.owner ?? '') ?? 0, below: 0 };
  }
  if (next.rows[found]?.key !== row.key) return { index: found, below: 0 };
  return found === index ? undefined : { index: found, below };
}

export function usePlace(
  latest: Layout,
  scroller: RefObject<HTMLElement | null>,
  list: RefObject<VirtualizerHandle | null>,
): Place {
  const [layout, setLayout] = useState(latest);
  const [sight, setSight] = useState<Sight>({});
  const shown = useRef(layout);
  const anchor = useRef<Anchor>({ index: 0, below: 0 });
  /** The list knows heights by index, so after a move they are wrong until it has measured the rows again. */
  const holding = useRef(0);
  const isChanging = useRef(false);

  const onScroll = () => {
    if (!list.current || !scroller.current || isChanging.current) return;
    // The list's own offset lags a frame behind its corrections.
    const [{ rows }, top, height] = [shown.current, scroller.current.scrollTop, list.current.viewportSize];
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
    const index = Math.min(anchor.current.index, shown.current.rows.length - 1);
    // The list must hear of its own last correction, or it draws no new rows until the next scroll.
    scroller.current.dispatchEvent(new Event('scroll'));
    scroller.current.scrollTo({ top: list.current.getItemOffset(index) - anchor.current.below });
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

  const onResize = () => (holding.current ? restore() : onScroll());

  // The list scrolls first and then gets its new rows, in one render, so that those on the screen stay mounted.
  const advance = useEffectEvent(() => {
    isChanging.current = layout !== latest;
    if (layout !== latest) {
      const moved = carry(anchor.current, layout, latest);
      if (moved) put(moved.index, moved.below);
      setLayout(latest);
    } else if (shown.current !== layout) {
      shown.current = layout;
      if (holding.current) restore();
      onScroll();
    }
  });
  // eslint-disable-next-line react-hooks/set-state-in-effect -- The second render, before the paint, is the point.
  useLayoutEffect(() => advance(), [layout, latest]);

  return { layout, sight, put, onScroll, onResize };
}
