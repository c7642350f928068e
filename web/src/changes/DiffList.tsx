// All files' diffs as one virtual list, with the header of the file at the top held in view.

import {
  createContext,
  type FocusEvent,
  type KeyboardEvent,
  lazy,
  memo,
  type ReactNode,
  type Ref,
  Suspense,
  use,
  useEffect,
  useImperativeHandle,
  useMemo,
  useRef,
  useState,
} from 'react';
import { flushSync } from 'react-dom';
import { type CustomItemComponentProps, Virtualizer, type VirtualizerHandle } from 'virtua';
import { CommentRow } from './CommentRow';
import type { Line } from './diff';
import css from './Diff.module.css';
import type { Side } from './feedback';
import { FileBody } from './FileBody';
import { FileHeader, GoneHeader, ProjectHeader } from './Headers';
import { GapRow, LineRow } from './LineRow';
import { useT } from './messages';
import { useReview, useReviewState } from './review';
import { indexOf, type Row } from './rows';
import { useRoomyLines } from './spacing';
import { useDiffs } from './useDiffs';
import type { Listing } from './useListing';
import { usePlace } from './usePlace';

export interface DiffListHandle {
  focus: () => void;
  /** Focuses the number of the first line in view. */
  focusLines: () => void;
}

/** A file or, with `key`, one of its rows. */
export interface Target {
  owner: string;
  key?: string;
}

interface Props {
  /** Each new one is gone to. */
  target?: Target;
  listing: Listing;
  ref?: Ref<DiffListHandle>;
}

/** How many files beyond each edge of the screen are fetched. */
const AHEAD = 3;
const LINE_PIXELS = 20;
const HEADER_PIXELS = 40;

const FindingRow = lazy(() => import('../review/FindingRow').then((it) => ({ default: it.FindingRow })));

const StuckContext = createContext(-1);

function Item({ index, style, children, ref }: CustomItemComponentProps): ReactNode {
  const isStuck = use(StuckContext) === index;
  // A row that is hidden until it is measured could not take the focus.
  const own = { ...style, visibility: undefined, ...(isStuck && { position: 'sticky' as const, top: 0 }) };
  return (
    <div ref={ref} style={own} className={css.item} data-row={index}>
      {children}
    </div>
  );
}

const AnyRow = memo(function AnyRow({ row }: { row: Row }) {
  switch (row.type) {
    case 'project':
      return <ProjectHeader project={row.project} isNamed={row.isNamed} />;
    case 'header':
      return <FileHeader row={row} />;
    case 'gone':
      return <GoneHeader row={row} />;
    case 'body':
      return <FileBody entry={row.entry} fetched={row.fetched} />;
    case 'gap':
      return <GapRow row={row} />;
    case 'line':
      return <LineRow row={row} />;
    case 'comment':
      return <CommentRow comment={row.comment} loose={row.loose} right={row.right} />;
    case 'finding':
      return <FindingAt row={row} />;
  }
});

function FindingAt({ row }: { row: Extract<Row, { type: 'finding' }> }): ReactNode {
  const { of } = useReview();
  return (
    <div className={css.commentRow} data-right={row.right || undefined}>
      <Suspense fallback={row.finding.title}>
        <FindingRow run={of} finding={row.finding} loose={row.loose} />
      </Suspense>
    </div>
  );
}

function lineAt(row: Row | undefined, side: Side | null): Line | null {
  return row?.type === 'line' ? (side === 'new' ? row.right : row.left) : null;
}

export function DiffList({ listing, target, ref }: Props): ReactNode {
  const { layout: latest, open, commented, findings } = listing;
  const t = useT();
  const review = useReview();
  const revealed = useReviewState((state) => state.revealed);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { layout, sight, put, onScroll, onResize } = usePlace(latest, scroller, list);
  /** The row with the focus stays mounted wherever the list scrolls. */
  const [focused, setFocused] = useState<Row>();
  const { rows, starts } = layout;
  const [top = 0, bottom = 0] = [starts.get(sight.first ?? ''), starts.get(sight.last ?? '')];

  const wants = useMemo(() => {
    const after = (row: number) => open.findLastIndex(({ id }) => (starts.get(id) ?? 0) < row) + 1;
    const [from, to] = [after(top), after(bottom + 1)];
    const near = [...open.slice(from, to + AHEAD), ...open.slice(Math.max(from - AHEAD, 0), from)];
    const far = new Set(commented.flatMap(([entry, all]) => (all.some(({ on }) => on?.far) ? [entry] : [])));
    return [...near, ...commented.map(([entry]) => entry)].map((entry) => ({
      entry,
      // A finding may be about any line.
      whole: revealed.has(entry.id) || far.has(entry) || !!findings.get(entry.id)?.some(({ line }) => line),
    }));
  }, [open, starts, top, bottom, commented, revealed, findings]);
  useDiffs(review, wants);

  const current = rows.slice(top, top + 50).find((row) => row.type === 'header')?.owner ?? null;
  useEffect(() => review.setState({ current }), [review, current]);

  const reached = useRef<Target>(undefined);
  const approached = useRef<Target>(undefined);
  useEffect(() => {
    const start = target && starts.get(target.owner);
    if (!target || start === undefined || target === reached.current || layout !== latest) return;
    const index = target.key ? indexOf(layout, { ...target, key: target.key }) : -1;
    if (index >= 0) put(index, 4 * HEADER_PIXELS);
    else if (target !== approached.current) put(start);
    approached.current = target;
    // The row may come with its file's lines.
    const header = rows[start];
    if (index >= 0 || !target.key || header?.type !== 'header' || header.diff) reached.current = target;
  });

  const rowOf = (element: Element) => Number(element.closest<HTMLElement>('[data-row]')?.dataset.row ?? NaN);
  const focusLine = (index: number, side: Side | null) => {
    flushSync(() => setFocused(rows[index]));
    const number = `[data-row="${index}"] [data-number${side ? `="${side}"` : ''}]`;
    const button = scroller.current?.querySelector<HTMLElement>(number);
    button?.focus({ preventScroll: true });
    button?.scrollIntoView({ block: 'nearest' });
  };

  const [isRoomy] = useRoomyLines();
  const focusLines = () => {
    const from = list.current?.findItemIndex(list.current.scrollOffset + HEADER_PIXELS + 1) ?? 0;
    const index = rows.findIndex((row, at) => at >= from && row.type === 'line');
    const row = rows[index];
    if (row?.type === 'line') focusLine(index, !row.split ? null : row.right ? 'new' : 'old');
  };

  useImperativeHandle(ref, () => ({
    focus: () => scroller.current?.focus(),
    focusLines,
  }));

  /** Enter goes from the list to its lines, the arrows move among them, and with Shift they select. */
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const element = event.target as HTMLElement;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (element === scroller.current && event.key === 'Enter') {
      event.preventDefault();
      focusLines();
    }
    const [index, number] = [rowOf(element), element.dataset.number];
    const row = rows[index];
    if (number === undefined || row?.type !== 'line') return;
    const side = row.split ? (number as Side) : null;
    if (event.key === 'Escape') {
      if (!review.getState().selection) scroller.current?.focus();
      review.setState({ selection: null });
    } else if (event.key === 'ArrowLeft' || event.key === 'ArrowRight') {
      const other = event.key === 'ArrowLeft' ? 'old' : 'new';
      review.setState({ selection: null });
      if (side && lineAt(row, other)) focusLine(index, other);
    } else if (event.key === 'ArrowUp' || event.key === 'ArrowDown') {
      const step = event.key === 'ArrowUp' ? -1 : 1;
      let next = index + step;
      while (rows[next] && !lineAt(rows[next], side)) next += step;
      const [from, to] = [lineAt(row, side), lineAt(rows[next], side)];
      if (from && to && (!event.shiftKey || rows[next]?.owner === row.owner)) {
        const first = review.getState().selection?.first ?? from.index;
        const selection = { owner: row.owner, diff: row.diff, side, first, last: to.index };
        review.setState({ selection: event.shiftKey ? selection : null });
        focusLine(next, side);
      }
    } else return;
    event.preventDefault();
  };

  const onFocus = ({ target }: FocusEvent) => {
    const row = rows[rowOf(target)];
    if (row) setFocused(row);
  };

  const stuck = rows[top]?.type === 'header' ? top : -1;
  const held = useMemo(() => (focused ? indexOf(layout, focused) : -1), [layout, focused]);
  // A field that opens under the last line in view must be there to take the focus.
  const opened = useReviewState((state) => state.opened);
  const fresh = useMemo(() => (opened ? rows.findIndex(({ key }) => key === opened) : -1), [rows, opened]);
  return (
    <div
      ref={scroller}
      role="region"
      aria-label={t('diffs')}
      aria-description={t('diffsHelp')}
      tabIndex={0}
      className={css.list}
      data-roomy={isRoomy || undefined}
      onKeyDown={onKeyDown}
      onFocus={onFocus}
      onPointerDown={({ target, currentTarget }) => {
        currentTarget.dataset.selecting = (target as Element).closest<HTMLElement>('[data-side]')?.dataset
          .side;
      }}
    >
      <StuckContext value={stuck}>
        <Virtualizer
          ref={list}
          data={rows}
          item={Item}
          itemSize={LINE_PIXELS}
          bufferSize={6 * LINE_PIXELS}
          keepMounted={[stuck, held, fresh].filter((index) => index >= 0)}
          onScroll={onScroll}
          onResize={onResize}
        >
          {(row) => <AnyRow key={`${row.owner}\0${row.key}`} row={row} />}
        </Virtualizer>
      </StuckContext>
      <div className={css.end} />
    </div>
  );
}
