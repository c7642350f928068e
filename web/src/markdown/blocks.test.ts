import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blocks, GRID, pieces } from './blocks';

const seed = { seed: 1, numRuns: 150 };
const line = fc.oneof(
  fc.constantFrom('', '', '# 标题', '- item', '  more', '```', '```ts', '~~~', '> quote', 'a | b\r'),
  fc.nat(900).map((length) => 'word '.repeat(length)),
  fc.nat(12_000).map((length) => '😀'.repeat(length)),
);
const document = fc.array(line, { maxLength: 40, size: 'max' }).map((lines) => lines.join('\n'));
const outline = (text: string, lacksStart = false) =>
  blocks(text, 0, lacksStart).map((block) => [block.kind, block.text.trim()]);

test('a blank line ends a block, unless it is inside a fence or an item', () => {
  expect(outline('One\r\n\r\n- a\n\n  b\n````md\n```\n\nx\n````\nTwo')).toEqual([
    ['markdown', 'One'],
    ['markdown', '- a\n\n  b'],
    ['code', '```\n\nx'],
    ['markdown', 'Two'],
  ]);
});

test('a fence is closed only by its last line', () => {
  const text = '```mermaid\ngraph LR\n```';
  for (let end = 11; end <= text.length; end++) {
    expect(blocks(text.slice(0, end))[0]).toMatchObject({
      language: 'mermaid',
      isClosed: end === text.length,
    });
  }
});

test('text that begins inside a fence is not turned inside out', () => {
  expect(outline('b()\n```\nThen:\n```ts\nc()\n```', true).map(([kind]) => kind)).toEqual([
    'code',
    'markdown',
    'code',
  ]);
});

test('a long fence is copied whole, and a long table repeats its head', () => {
  const code = 'let a = 1;\n'.repeat(2000);
  const parts = blocks(`\`\`\`js\n${code}\`\`\``);
  expect(parts.length).toBeGreaterThan(3);
  expect([parts[0]?.whole, parts.map((part) => part.text).join('')]).toEqual([code, code]);
  const table = blocks(`| a | b |\n|---|--:|\n${'| 1 | 2 |\n'.repeat(2000)}`);
  expect(table.map((part) => part.text.slice(0, 29))).toEqual(
    Array(5).fill('| a | b |\n|---|--:|\n| 1 | 2 |'),
  );
});

test('every block is small and well formed, and only fences and blank lines are left out', () => {
  const words = (text: string) => text.replace(/```(ts)?|~~~|\s/g, '');
  fc.assert(
    fc.property(document, (text) => {
      const all = blocks(text);
      expect(all.every((block) => block.text.length <= 6 * GRID && block.text.isWellFormed())).toBe(true);
      expect(words(all.map((block) => block.text).join('')) === words(text)).toBe(true);
    }),
    seed,
  );
});

test('further lines change only the last block', () => {
  const finished = (text: string) => blocks(text).map(({ at, kind, text }) => `${at} ${kind} ${text.length}`);
  fc.assert(
    fc.property(document, document, (start, rest) => {
      const before = finished(`${start}\n`).slice(0, -1);
      expect(finished(`${start}\n${rest}`).slice(0, before.length)).toEqual(before);
    }),
    seed,
  );
});

test('pieces give the text back, and stay in place when text is put before them', () => {
  fc.assert(
    fc.property(document, document, fc.integer({ min: -1e6, max: 1e6 }), (start, rest, origin) => {
      const all = pieces(`${start}\n${rest}`, origin - start.length - 1);
      expect(all.map((piece) => piece.text).join('') === `${start}\n${rest}`).toBe(true);
      const later = pieces(rest, origin)
        .slice(1)
        .map((piece) => piece.at);
      expect(all.slice(all.length - later.length).map((piece) => piece.at)).toEqual(later);
    }),
    seed,
  );
});
