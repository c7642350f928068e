import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Item } from '../protocol/generated';
import { type Call, type Entry, fold, span } from './fold';
import { rowsOf } from './rows';
import { NO_PAGE, type Part, withEarlier, withLater } from './stretch';

const seed = { seed: 1, numRuns: 300 };
const id = fc.constantFrom('a', 'b', 'c', 'd');
const item: fc.Arbitrary<Item> = fc.oneof(
  fc.record({
    type: fc.constantFrom('text', 'text', 'reasoning', 'output', 'notice'),
    text: fc.string({ unit: fc.constantFrom('a', '世', '\n', '\n\n', '```\n'), maxLength: 5 }),
  }),
  fc.record({
    type: fc.constant('tool'),
    id,
    kind: fc.constant('agent'),
    title: fc.string({ maxLength: 3 }),
    status: fc.constantFrom('running', 'done'),
    parent: fc.option(id),
  }),
);
const items = fc.array(item, { maxLength: 40, size: 'max' });
const callsIn = (entries: Entry[]): Call[] =>
  entries.flatMap((entry) => (entry.type === 'tool' ? [entry, ...callsIn(entry.children)] : []));

test('no word is lost or repeated', () => {
  fc.assert(
    fc.property(items, (items) => {
      const marked = (all: (Item | Entry)[]) =>
        all.flatMap((it) => (it.type === 'tool' ? [] : [...it.text].map((letter) => it.type + letter)));
      expect(marked(fold(items))).toEqual(marked(items));
    }),
    seed,
  );
});

test('it does not matter how a passage was cut into fragments', () => {
  fc.assert(
    fc.property(items, (items) => {
      const letters = items.flatMap((it): Item[] =>
        it.type === 'tool' || it.type === 'notice' ? [it] : [...it.text].map((text) => ({ ...it, text })),
      );
      expect(fold(letters)).toEqual(fold(items));
    }),
    seed,
  );
});

test('each call shows once in its last state, under a parent that began before it', () => {
  fc.assert(
    fc.property(items, (items) => {
      const tools = items.filter((it) => it.type === 'tool');
      const calls = callsIn(fold(items));
      expect(calls.map(({ call }) => call.id).sort()).toEqual([...new Set(tools.map((it) => it.id))].sort());
      for (const entry of calls) {
        expect(entry.call).toBe(tools.findLast((it) => it.id === entry.call.id));
        const first = tools.findIndex((it) => it.id === entry.call.id);
        const parent = tools.slice(0, first).find((it) => it.id === tools[first]?.parent);
        expect(calls.find((it) => it.children.includes(entry))?.call.id).toBe(parent?.id);
      }
    }),
    seed,
  );
});

test('pages read outward from any place give the rows of the whole, each with a key of its own', () => {
  fc.assert(
    fc.property(fc.array(items, { minLength: 1, maxLength: 5 }), fc.nat(), (chunks, pick) => {
      const pages = chunks.map((items, at) => ({
        items,
        start: at * 50_000,
        next: (at + 1) * 50_000,
        ended: false,
      }));
      const from = pick % pages.length;
      let part: Part = { log: 's1/1', turn: null, pages: [pages[from] ?? NO_PAGE], origin: 0 };
      for (const page of pages.slice(from + 1)) part = withLater(part, page);
      for (const page of pages.slice(0, from).reverse()) part = withEarlier(part, page);
      const origin = 0 - span(chunks.slice(0, from).flat());
      const rows = rowsOf([part]);
      expect(rows).toEqual(rowsOf([{ ...part, origin, pages: [{ ...NO_PAGE, items: chunks.flat() }] }]));
      expect(new Set(rows.map((row) => row.key)).size).toBe(rows.length);
    }),
    seed,
  );
});

test('a colour goes on across the rows of a long output', () => {
  const text = `\x1b[31m${'red line\n'.repeat(600)}\x1b[0m${'plain line\n'.repeat(600)}`;
  const rows = rowsOf([
    { log: 'r1/1', turn: null, origin: 0, pages: [{ ...NO_PAGE, items: [{ type: 'output', text }] }] },
  ]);
  expect(rows.map((row) => row.type === 'output' && row.text.slice(0, 8))).toEqual([
    '\x1b[31mred',
    '\x1b[31mred',
    'plain li',
  ]);
});
