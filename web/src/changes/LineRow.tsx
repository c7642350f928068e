// A diff's lines, and the gaps between them. A line's number is the button that comments on it.

import { ArrowDownToLine, ArrowUpToLine } from 'lucide-react';
import { type MouseEvent, type PointerEvent, type ReactNode, useId, useMemo } from 'react';
import { useColours } from '../code/colours';
import { LineText } from '../code/LineText';
import { visible } from '../code/text';
import type { Line } from './diff';
import css from './Diff.module.css';
import { covers } from './excerpt';
import type { Side } from './feedback';
import { useT } from './messages';
import { commentOn, reveal, useReview, useReviewState } from './review';
import type { Range, Row } from './rows';
import { useDetail } from './useDetail';
import { marksOf } from './words';

type Lines = Extract<Row, { type: 'line' }>;

const STEP_LINES = 20;
/** Whether the mouse went down on a number, and has not come up. */
let isDragging = false;

export function LineRow({ row }: { row: Lines }): ReactNode {
  const { left, right, split, diff } = row;
  const last = diff.lines.at(-1);
  const digits = Math.max(String(Math.max(last?.old ?? 0, last?.new ?? 0)).length, 3);
  const half = (line: Line | null, side: Side | null) =>
    line ? <Half row={row} line={line} side={side} /> : <div className={css.blank} />;
  return (
    <div className={css.row} style={{ ['--digits' as string]: digits }}>
      {half(left, split ? 'old' : null)}
      {split && half(right, 'new')}
    </div>
  );
}

function Half({ row, line, side }: { row: Lines; line: Line; side: Side | null }): ReactNode {
  const t = useT();
  const id = useId();
  const review = useReview();
  const { owner, diff, notes } = row;
  const { sign, text, ending } = line;
  const its = side ?? (sign === '-' ? 'old' : 'new');
  const runs = useColours(line.passage)?.[line.at];
  const isDetailed = useDetail(1);
  const marks = useMemo(() => (isDetailed ? marksOf(diff.lines, line) : undefined), [isDetailed, diff, line]);
  const isSelected = useReviewState(
    ({ selection }) => selection?.diff === diff && selection.side === side && covers(selection, line),
  );
  const isNoted = notes.some((span) => covers(span, line) && (!side || (span.side ?? side) === side));
  const alone = { owner, diff, side, first: line.index, last: line.index };

  const press = ({ pointerType, button }: PointerEvent) => {
    if (pointerType !== 'mouse' || button !== 0) return;
    isDragging = true;
    review.setState({ selection: alone });
    const release = () => {
      const { selection } = review.getState();
      isDragging = false;
      if (selection && selection.first !== selection.last) commentOn(review, selection, false);
      else review.setState({ selection: null });
    };
    addEventListener('pointerup', release, { once: true });
  };
  const drag = () => {
    const { selection } = review.getState();
    if (isDragging && selection?.diff === diff && (selection.side === side || sign === ' '))
      review.setState({ selection: { ...selection, last: line.index } });
  };
  const click = ({ shiftKey, nativeEvent }: MouseEvent) => {
    // A finger cannot drag a range, since that scrolls. Its second tap sets the other end.
    const isTouch = 'pointerType' in nativeEvent && nativeEvent.pointerType === 'touch';
    commentOn(review, (isSelected && review.getState().selection) || alone, shiftKey || isTouch);
  };

  return (
    <div
      className={css.half}
      data-sign={sign}
      data-side={side ?? undefined}
      data-marked={isSelected || isNoted || undefined}
      onPointerEnter={drag}
    >
      <button
        type="button"
        tabIndex={-1}
        className={css.numbers}
        data-number={its}
        aria-label={t(sign === ' ' ? `on.${its}` : `on.${sign}`, { line: line[its] })}
        aria-describedby={id}
        onPointerDown={press}
        onClick={click}
      >
        {!side && its === 'new' && <span data-other={sign === ' ' ? line.old : ''} />}
        <span>{line[its]}</span>
        {!side && its === 'old' && <span data-other="" />}
      </button>
      <code id={id} className={css.text}>
        <LineText text={text} runs={isDetailed ? runs : undefined} marks={marks} />
        {ending === 'none' && <span className={css.ending}>{t('noNewline')}</span>}
        {ending === 'crlf' && diff.endings === 'mixed' && <span className={css.ending}>CRLF</span>}
      </code>
    </div>
  );
}

export function GapRow({ row }: { row: Extract<Row, { type: 'gap' }> }): ReactNode {
  const t = useT();
  const review = useReview();
  const [from, to] = row.range;
  const count = to - from + 1;
  const show = (range: Range) => (event: MouseEvent) => {
    event.currentTarget.closest<HTMLElement>('[role=region]')?.focus();
    reveal(review, row.owner, range);
  };
  const step = (Icon: typeof ArrowUpToLine, label: string, range: Range) => (
    <button type="button" aria-label={label} title={label} onClick={show(range)}>
      <Icon />
    </button>
  );
  return (
    <div className={css.gap}>
      <span className={css.steps}>
        {count > STEP_LINES &&
          from > 1 &&
          step(ArrowDownToLine, t('moreBelow', { count: STEP_LINES }), [from, from + STEP_LINES - 1])}
        {count > STEP_LINES &&
          !row.isLast &&
          step(ArrowUpToLine, t('moreAbove', { count: STEP_LINES }), [to - STEP_LINES + 1, to])}
      </span>
      <button type="button" onClick={show(row.range)}>
        {count === Infinity ? t('showRest') : t('showUnchanged', { count })}
      </button>
      <code className="truncate">{visible(row.heading)}</code>
    </div>
  );
}
