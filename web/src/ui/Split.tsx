// Panes whose sizes a person drags, and that the browser remembers.

import type { ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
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

const remembered = records<number>('pane', 1, 0);

export function Split({
  id,
  label,
  edge,
  sizes: [usual, least, most],
  side,
  seamless,
  children,
}: Props): ReactNode {
  const parts = side && [
    <Separator key="handle" className={css.handle} data-seamless={seamless} aria-label={label} />,
    <Panel
      key="side"
      id={`${id}-side`}
      className={css.pane}
      defaultSize={remembered.get(id) || usual}
      minSize={least}
      maxSize={most}
      groupResizeBehavior="preserve-pixel-size"
      onResize={({ inPixels }) => remembered.set(id, Math.round(inPixels))}
    >
      {side}
    </Panel>,
  ];
  const all = [
    <Panel key="main" id={`${id}-main`} className={css.pane} minSize="20%">
      {children}
    </Panel>,
    ...(Array.isArray(parts) ? parts : []),
  ];
  return (
    <Group className={css.group} orientation={edge === 'bottom' ? 'vertical' : 'horizontal'}>
      {edge === 'left' ? all.toReversed() : all}
    </Group>
  );
}
