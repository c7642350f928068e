import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { StepView } from '../protocol/generated';
import { type Box, layOut, type Rect } from './layout';
import { flatten, type StepNode, treeOf } from './tree';

function step(id: string, depth: number, more: Partial<StepView> = {}): StepView {
  const plain = { id, depth, kind: 'run', status: 'pending', attempts: 0, lane: null, title: '' };
  return { ...plain, parallel: false, ...more } as StepView;
}
const EACH = { kind: 'group', for_each: true, parallel: true } as const;
const PARALLEL = { kind: 'group', title: 'in parallel', parallel: true } as const;
const LOOP = { kind: 'group', repeats: true } as const;

function written(nodes: StepNode[]): string {
  const each = nodes.map(({ step, branches }) => {
    const inner = branches.map(({ lane, nodes }) => (lane === null ? '' : `${lane}: `) + written(nodes));
    return inner.length > 0 ? `${step.id}(${inner.join(' | ')})` : step.id;
  });
  return each.join(' ');
}

test.each([
  ['a b', [step('a', 0), step('b', 0)]],
  ['g(a | b) c', [step('g', 0, PARALLEL), step('a', 1), step('b', 1), step('c', 0)]],
  ['g(a b)', [step('g', 0, EACH), step('a', 1), step('b', 1)]],
  ['g(x: a | x: a)', [step('g', 0, EACH), step('a', 1, { lane: 'x' }), step('a', 1, { lane: 'x' })]],
  [
    'g(src/x: h(1: a | 2: a) | y: h(a))',
    [
      step('g', 0, EACH),
      step('h', 1, { ...EACH, lane: 'src/x' }),
      step('a', 2, { lane: 'src/x/1' }),
      step('a', 2, { lane: 'src/x/2' }),
      step('h', 1, { ...EACH, lane: 'y' }),
      step('a', 2),
    ],
  ],
])('reads the steps of %s', (expected, steps) => {
  expect(written(treeOf(steps))).toBe(expected);
});

test('lanes stand side by side where there is room, and under one another on a phone', () => {
  const tree = treeOf([step('g', 0, EACH), step('a', 1, { lane: 'x' }), step('a', 1, { lane: 'y' })]);
  const lanes = (room: number) => layOut(tree, room, new Set()).boxes.filter((box) => 'lane' in box);
  expect(lanes(700)[0]!.y).toBe(lanes(700)[1]!.y);
  expect(lanes(366)[0]!.x).toBe(lanes(366)[1]!.x);
  expect(layOut(tree, 366, new Set()).width).toBe(366);
  expect(layOut(tree, 366, new Set([tree[0]!.key])).boxes).toHaveLength(1);
});

type Shape = { look: Partial<StepView>; lanes: number; inner: Shape[] };

function shapes(depth: number): fc.Arbitrary<Shape[]> {
  const leaf = fc.record({
    look: fc.constantFrom<Partial<StepView>>({}, { error: 'it failed' }),
    lanes: fc.constant(0),
    inner: fc.constant<Shape[]>([]),
  });
  const group = () =>
    fc.record({
      look: fc.constantFrom<Partial<StepView>>(EACH, PARALLEL, LOOP, { kind: 'call' }),
      lanes: fc.nat(4),
      inner: shapes(depth - 1),
    });
  return fc.array(depth > 0 ? fc.oneof(leaf, group()) : leaf, { minLength: 1, maxLength: 3 });
}

function listed(all: Shape[], depth = 0, lane: string | null = null): StepView[] {
  return all.flatMap(({ look, lanes, inner }, index) => {
    const names = Array.from({ length: lanes }, (_, item) => (lane ? `${lane}/${item}` : `${item}`));
    const each = look === EACH && lanes > 0 ? names : [lane];
    const members = each.flatMap((name) => listed(inner, depth + 1, name));
    return [step(`s${index}`, depth, { ...look, lane }), ...members];
  });
}

const E = 1e-6;
const holds = (a: Rect, b: Rect) =>
  a.x <= b.x + E && a.y <= b.y && a.x + a.width + E >= b.x + b.width && a.y + a.height >= b.y + b.height;
const meet = (a: Rect, b: Rect) =>
  a.x + E < b.x + b.width && b.x + E < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test('every step has a place of its own within its group, and no line crosses a step', () => {
  const property = fc.property(shapes(3), fc.integer({ min: 300, max: 1600 }), (all, room) => {
    const steps = listed(all);
    const { boxes, edges, width, height } = layOut(treeOf(steps), room, new Set());
    const placed = boxes.filter((box) => 'node' in box);
    const byKey = new Map<string, Box>(boxes.map((box) => [box.key, box]));
    expect(placed.map(({ node }) => node.step)).toEqual(steps);
    expect(byKey.size).toBe(boxes.length);
    const stretches = edges.flatMap(({ points }) =>
      points.slice(1).map(([x, y], index): Rect => {
        const [px, py] = points[index]!;
        return { x: Math.min(x, px), y: Math.min(y, py), width: Math.abs(x - px), height: Math.abs(y - py) };
      }),
    );
    for (const box of placed) {
      const inside = flatten([box.node]).map(({ key }) => byKey.get(key)!);
      expect(holds({ x: 0, y: 0, width, height }, box) && box.width + E >= 200).toBe(true);
      expect(inside.every((it) => holds(box, it))).toBe(true);
      const later = placed.slice(placed.indexOf(box) + inside.length);
      expect(later.some((it) => meet(box, it))).toBe(false);
      if (inside.length === 1) expect(stretches.some((it) => meet(box, it))).toBe(false);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 80 });
});
