// Two panes, with a handle that sets the size of one. The browser remembers that size.

import { type KeyboardEvent, type PointerEvent, type ReactNode, useId, useRef } from 'react';
import { records } from '../state/records';
import css from './Split.module.css';

interface Props {
  /** Names the size that is remembered. */
  id: string;
  /** Names the handle for screen readers. */
  label: string;
  edge: 'left' | 'right' | 'bottom';
  /** The side pane's usual, least and most size, in pixels. */
  sizes: [usual: number, least: number, most: number];
  /** Without it, the children have all the room, and keep their state. */
  side: ReactNode;
  /** Draws no line between the panes. */
  seamless?: boolean;
  children: ReactNode;
}

const remembered = records<number | null>('pane', 1, null);
const STEPS: Record<string, number> = { ArrowLeft: -16, ArrowUp: -16, ArrowRight: 16, ArrowDown: 16 };

export function Split({
  id,
  label,
  edge,
  sizes: [usual, least, most],
  side,
  seamless,
  children,
}: Props): ReactNode {
  const [stored, store] = remembered.useRecord(id);
  const [pane, paneId] = [useRef<HTMLDivElement>(null), useId()];
  const resize = (size: number) => store(Math.round(Math.min(Math.max(size, least), most)));
  const drag = ({ currentTarget, pointerId, clientX, clientY }: PointerEvent) => {
    const box = pane.current?.getBoundingClientRect();
    if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
    resize({ left: clientX - box.left, right: box.right - clientX, bottom: box.bottom - clientY }[edge]);
  };
  const press = ({ key }: KeyboardEvent) => {
    if (STEPS[key]) resize((stored ?? usual) + (edge === 'left' ? STEPS[key] : -STEPS[key]));
  };
  const beside = side && (
    <div ref={pane} id={paneId} className={css.side} style={{ flexBasis: stored ?? usual }}>
      {side}
    </div>
  );
  return (
    <div className={css.split} data-edge={edge}>
      {edge === 'left' && beside}
      {edge !== 'left' && <div className={css.main}>{children}</div>}
      {side && (
        <div
          role="separator"
          tabIndex={0}
          className={css.handle}
          data-seamless={seamless}
          aria-label={label}
          aria-controls={paneId}
          aria-orientation={edge === 'bottom' ? 'horizontal' : 'vertical'}
          aria-valuenow={stored ?? usual}
          aria-valuemin={least}
          aria-valuemax={most}
          onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
          onPointerMove={drag}
          onKeyDown={press}
          onDoubleClick={() => store(null)}
        />
      )}
      {edge === 'left' ? <div className={css.main}>{children}</div> : beside}
    </div>
  );
}
