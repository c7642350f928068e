import fc from 'fast-check';
import { expect, test } from 'vitest';
import { colour, learn } from './grammar';
import { languageOf } from './language';
import { visible } from './text';

test.each([
  ['deploy/Dockerfile.dev', 'FROM node', 'FROM'],
  ['Cargo.toml', 'name = "a"', 'name'],
  ['src/App.TSX', 'const a = 1', 'const'],
  ['v1.2/main.rs', 'fn main() {}', 'fn'],
  ['v1.2/LICENSE', 'if you use it', undefined],
  ['a.constructor', 'if', undefined],
])('%s is coloured by its own grammar', async (path, line, word) => {
  await learn(languageOf(path));
  const [run] = colour([line], languageOf(path))[0] ?? [];
  expect(run && line.slice(run[0], run[1])).toBe(word);
});

test('runs lie in order within their own lines', () => {
  const piece = fc.constantFrom('/*', '*/', '`', '${', '}', '"', 'const ', '1', '<a>', '中', '😀', ' ');
  const lines = fc.array(
    fc.array(piece).map((pieces) => pieces.join('')),
    { minLength: 1 },
  );
  const holds = fc.property(lines, (lines) => {
    const all = colour(lines, 'ts');
    expect(all).toHaveLength(lines.length);
    all.forEach((runs, at) => {
      const edges = [0, ...runs.flatMap(([start, end]) => [start, end]), lines[at]!.length];
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
    });
  });
  fc.assert(holds, { seed: 4 });
});

test('what hides or reorders text is spelled out, and emoji are left whole', () => {
  expect(visible('a\u202Eb\u200Bc\u{E0041}\n')).toBe('a‹U+202E›b‹U+200B›c‹U+E0041›‹U+000A›');
  expect(visible('\t👩🏽‍💻 ❤️‍🔥 1️⃣ 中文')).toBe('\t👩🏽‍💻 ❤️‍🔥 1️⃣ 中文');
});
