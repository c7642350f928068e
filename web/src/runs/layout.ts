// Places a run's steps from top to bottom in a given width. Branches stand side by side, in as many rows as they need.

import type { Branch, StepNode } from './tree';

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type Box = Rect & { key: string } & ({ node: StepNode } | { lane: string });
export type Point = [x: number, y: number];

export interface Edge {
  /** Each stretch is level or upright. */
  points: Point[];
  arrow: boolean;
  /** Whether the run has come this way. */
  taken: boolean;
}

export interface Layout {
  /** More than was asked for only if the nesting leaves a step too little. */
  width: number;
  height: number;
  /** In the order of the steps. */
  boxes: Box[];
  edges: Edge[];
}

export const HEADER = 34;
const LANE_HEADER = 28;
const STEP = { least: 200, usual: 340, height: 52, failure: 20 };
const GAP = 22;
const BESIDE = 10;
const PAD = 8;
/** A side with a line running along it. */
const RAIL = 18;

const most = (numbers: number[]) => numbers.reduce((a, b) => Math.max(a, b), 0);
const isReached = (node?: StepNode) => !!node && !['pending', 'stale'].includes(node.step.status);

/** A group whose key is in `folded` shows only its header. */
export function layOut(nodes: StepNode[], room: number, folded: ReadonlySet<string>): Layout {
  const boxes: Box[] = [];
  const edges: Edge[] = [];
  const line = (taken: boolean, ...points: Point[]) => edges.push({ points, arrow: false, taken });
  const arrow = (taken: boolean, ...points: Point[]) => edges.push({ points, arrow: true, taken });

  const isOpen = (node: StepNode) => node.branches.length > 0 && !folded.has(node.key);
  const isFramed = (node: StepNode) => node.branches.length > 1 && node.branches[0]?.lane !== null;
  const side = (node: StepNode) => (node.step.repeats ? RAIL : PAD);

  /** The least that it needs, with its branches under one another, or all that it would like. */
  function widthOf(node: StepNode, size: 'least' | 'usual'): number {
    if (!isOpen(node)) return STEP[size];
    const column = columnOf(node, size);
    const count = node.branches.length;
    if (count > 1 && size === 'least') return column + 2 * (side(node) + PAD);
    return count * (column + BESIDE) - BESIDE + 2 * side(node);
  }

  function columnOf(node: StepNode, size: 'least' | 'usual'): number {
    const inner = node.branches.flatMap((branch) => branch.nodes.map((it) => widthOf(it, size)));
    return most(inner) + (isFramed(node) ? 2 * PAD : 0);
  }

  /** These give the bottom of what they placed. */
  function chain(nodes: StepNode[], middle: number, top: number, width: number): number {
    return nodes.reduce((y, node, index) => {
      if (index > 0) arrow(isReached(node), [middle, y], [middle, (y += GAP)]);
      return place(node, middle, y, Math.min(width, widthOf(node, 'usual')));
    }, top);
  }

  function place(node: StepNode, middle: number, y: number, width: number): number {
    const { key, step, branches } = node;
    const box: Box = { key, node, x: middle - width / 2, y, width, height: HEADER };
    boxes.push(box);
    if (branches.length === 0)
      box.height = STEP.height + (step.error || step.last_failure ? STEP.failure : 0);
    if (!isOpen(node)) return y + box.height;
    const [top, inner] = [y + HEADER, width - 2 * side(node)];
    const [only, second] = branches;
    const bottom = only && !second ? chain(only.nodes, middle, top, inner) : fork(node, middle, top, inner);
    if (step.repeats) {
      const [from, rail] = [middle + inner / 2, middle + inner / 2 + RAIL - 6];
      const [low, high] = [bottom - 12, top + 12];
      arrow(isReached(node), [from, low], [rail, low], [rail, high], [from, high]);
    }
    box.height = bottom + PAD - y;
    return y + box.height;
  }

  function branch(node: StepNode, it: Branch, middle: number, y: number, width: number): number {
    if (!isFramed(node)) return chain(it.nodes, middle, y, width);
    const key = `lane ${it.nodes[0]?.key}`;
    const box: Box = { key, lane: it.lane ?? '', x: middle - width / 2, y, width, height: 0 };
    boxes.push(box);
    box.height = chain(it.nodes, middle, y + LANE_HEADER, width - 2 * PAD) + PAD - y;
    return y + box.height;
  }

  /** With several rows, a rail on the left leads to each, and one on the right leads on. */
  function fork(node: StepNode, middle: number, top: number, room: number): number {
    const { branches } = node;
    const fits = (width: number) => Math.floor((width + BESIDE) / (columnOf(node, 'least') + BESIDE));
    const wraps = fits(room) < branches.length;
    const inner = wraps ? room - 2 * PAD : room;
    const columns = wraps ? Math.max(fits(inner), 1) : branches.length;
    const width = (inner + BESIDE) / columns - BESIDE;
    const [left, right] = [middle - room / 2, middle + room / 2];
    const [begun, ended] = [isReached(node), node.step.status === 'done'];
    const [splits, joins]: [number[], number[]] = [[], []];
    let y = top + 4;
    line(begun, [middle, top - 4], [middle, y]);
    for (let first = 0; first < branches.length; first += columns) {
      const row = branches.slice(first, first + columns).map((it, index) => {
        const x = middle - inner / 2 + index * (width + BESIDE) + width / 2;
        arrow(isReached(it.nodes[0]), [x, y], [x, y + 14]);
        return { x, bottom: branch(node, it, x, y + 14, width) };
      });
      const join = most(row.map(({ bottom }) => bottom)) + 10;
      const [start, end] = [row[0]?.x ?? middle, row.at(-1)?.x ?? middle];
      const isLast = first + columns >= branches.length;
      line(begun, [wraps ? left : start, y], [end, y]);
      row.forEach(({ x, bottom }) => line(ended, [x, bottom], [x, join]));
      line(ended, [isLast ? Math.min(start, middle) : start, join], [wraps ? right : end, join]);
      splits.push(y);
      joins.push(join);
      y = join + 12;
    }
    const bottom = most(joins);
    if (wraps) {
      line(begun, [left, top + 4], [left, most(splits)]);
      line(ended, [right, joins[0] ?? bottom], [right, bottom]);
    }
    line(ended, [middle, bottom], [middle, bottom + PAD]);
    return bottom;
  }

  const width = Math.max(room, most(nodes.map((node) => widthOf(node, 'least'))));
  return { width, height: chain(nodes, width / 2, 0, width), boxes, edges };
}
