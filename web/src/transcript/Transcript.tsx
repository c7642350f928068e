// The list that shows a feed. It holds on to the end, or to a turn, until the person scrolls away.

import clsx from 'clsx';
import { ArrowDown } from 'lucide-react';
import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { Button } from '../ui/Button';
import { Failure } from '../ui/States';
import type { Feed, Snapshot } from './feed';
import { Unfolded } from './Disclosure';
import { useT } from './messages';
import { RowView } from './RowView';
import css from './Transcript.module.css';

export interface TranscriptHandle {
  toEnd: () => void;
}

interface Props {
  feed: Feed;
  state: Snapshot;
  label: string;
  /** Opens at this turn, and not at the end. */
  turn?: number;
  /** Rows take the whole width. */
  wide?: boolean;
  ref?: Ref<TranscriptHandle>;
  /** What follows the last row. */
  children?: ReactNode;
}

/** How far beyond the view rows are kept ready, in pixels. */
const REACH = 1500;
const AT_END = 6;
const [TOP, SLIM_TOP] = [32, 8];

export function Transcript({ feed, state, label, turn, wide, ref, children }: Props): ReactNode {
  const t = useT();
  const { rows, hasEarlier, hasLater, isShifted, error } = state;
  const scroller = useRef<HTMLDivElement>(null);
  const footer = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const hold = useRef<'end' | number | null>(turn ?? 'end');
  const lastTop = useRef(0);
  const isScrolling = useRef(false);
  const [isAway, setIsAway] = useState(false);
  const [unfolded] = useState(() => new Set<string>());
  const top = wide ? SLIM_TOP : TOP;

  const keepHold = () => {
    const [box, items] = [scroller.current, list.current];
    if (!box || !items) return;
    if (hold.current === 'end') box.scrollTop = box.scrollHeight;
    else if (hold.current !== null) {
      const index = rows.findLastIndex(
        (row) => row.type === 'message' && row.turn.number <= Number(hold.current),
      );
      if (index >= 0) box.scrollTop = items.getItemOffset(index);
    }
    lastTop.current = box.scrollTop;
  };

  const look = () => {
    const [box, items] = [scroller.current, list.current];
    // A hidden list has no place to read from.
    if (!box || !items || box.clientHeight === 0) return;
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight <= AT_END;
    if (hold.current === 'end' && !isAtEnd && box.scrollTop < lastTop.current) hold.current = null;
    if (hold.current === null && isAtEnd && !hasLater && box.scrollTop >= lastTop.current)
      hold.current = 'end';
    lastTop.current = box.scrollTop;
    setIsAway(hold.current !== 'end' && (!isAtEnd || hasLater));
    if (feed.snapshot() !== state) return;
    const from = items.findItemIndex(box.scrollTop - REACH);
    const to = items.findItemIndex(box.scrollTop + box.clientHeight + REACH);
    feed.steer(from, to, hold.current === 'end' ? 'following' : isScrolling.current ? 'scrolling' : 'still');
  };

  const settle = () => {
    keepHold();
    look();
  };
  const toEnd = () => {
    hold.current = 'end';
    if (hasLater || error) feed.open();
    settle();
  };
  const letGo = () => {
    if (scroller.current?.scrollTop) hold.current = null;
  };
  const leaveTurn = () => {
    if (hold.current !== 'end') hold.current = null;
  };

  useImperativeHandle(ref, () => ({ toEnd }));
  useLayoutEffect(() => {
    hold.current = turn ?? 'end';
    feed.open(turn);
    return () => feed.close();
  }, [feed, turn]);
  const onRows = useEffectEvent(keepHold);
  const onSettle = useEffectEvent(settle);
  useLayoutEffect(() => onRows(), [state]);
  useEffect(() => {
    // The list has moved its rows by then.
    const timer = setTimeout(() => onSettle());
    return () => clearTimeout(timer);
  }, [state]);
  useEffect(() => {
    const observer = new ResizeObserver(() => onRows());
    if (footer.current) observer.observe(footer.current);
    return () => observer.disconnect();
  }, []);

  return (
    <div className={clsx(css.transcript, wide && css.wide)}>
      <div
        ref={scroller}
        className={css.scroller}
        role="region"
        aria-label={label}
        tabIndex={0}
        onWheel={(event) => (event.deltaY < 0 ? letGo() : leaveTurn())}
        onPointerDown={leaveTurn}
        onKeyDown={(event) => {
          if (event.key === 'End' && event.target === event.currentTarget) {
            event.preventDefault();
            toEnd();
          } else if (/^(ArrowUp|PageUp|Home)$/.test(event.key)) letGo();
          else leaveTurn();
        }}
        onClickCapture={(event) => {
          // What a person unfolds stays where they clicked.
          if ((event.target as Element).closest('[aria-expanded=false]')) hold.current = null;
        }}
      >
        <div className={css.top} style={{ height: top }}>
          {hasEarlier && (
            <Button
              small
              onClick={() => {
                hold.current = null;
                feed.earlier();
              }}
            >
              {t('earlier')}
            </Button>
          )}
        </div>
        <Unfolded value={unfolded}>
          <Virtualizer
            ref={list}
            data={rows}
            shift={isShifted}
            startMargin={top}
            itemSize={40}
            bufferSize={400}
            onScroll={() => {
              isScrolling.current = true;
              look();
            }}
            onScrollEnd={() => {
              isScrolling.current = false;
              look();
            }}
            onResize={() => {
              settle();
              // After it corrects its place, the list shows no further rows until a scroll, and at the top none comes.
              const box = scroller.current;
              if (box?.scrollTop === 0) requestAnimationFrame(() => box.dispatchEvent(new Event('scroll')));
            }}
          >
            {(row) => (
              <RowView
                key={row.key}
                row={row}
                isSought={row.type === 'message' && row.turn.number === turn}
              />
            )}
          </Virtualizer>
        </Unfolded>
        <div ref={footer} className={clsx(css.row, css.footer)}>
          {error && <Failure error={error} retry={toEnd} />}
          {!hasLater && children}
        </div>
      </div>
      {isAway && (
        <Button small icon={ArrowDown} className={css.jump} onClick={toEnd}>
          {t('latest')}
        </Button>
      )}
    </div>
  );
}
