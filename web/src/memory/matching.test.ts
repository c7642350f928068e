import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bestStart, marksIn, patternOf, previewOf, symbolIn } from './matching';

const marked = (query: string, text: string) =>
  marksIn(text, patternOf(query)).map(([from, to]) => text.slice(from, to));

test('marks the parts of identifiers and other forms of a word, but no small word', () => {
  expect(marked('where are retries configured?', 'the MAX_RETRY are configure')).toEqual([
    'RETRY',
    'configure',
  ]);
  expect(marked('parseHTTPHeader', 'parse_http(header)')).toEqual(['parse', 'http', 'header']);
  expect(marked('for', 'for (;;)')).toEqual(['for']);
  expect(marked('重试次数在哪', '// 最大重试次数')).toEqual(['重试次数']);
  expect(marked('(.*', 'anything (.*')).toEqual([]);
});

test('any query gives marks that are in order, apart and inside the text', () => {
  const text = fc.string({ unit: 'binary' });
  const holds = fc.property(text, text, (query, more) => {
    const ends = marksIn(more + query, patternOf(query)).flat();
    expect(ends.every((end, at) => end > (ends[at - 1] ?? -1) && end <= (more + query).length)).toBe(true);
  });
  fc.assert(holds, { seed: 1 });
});

test('an excerpt holds the most marks, and starts just before them', () => {
  expect(bestStart([[], [], [], [[0, 1]], [[0, 1]], []], 3)).toBe(2);
  expect(bestStart([[], [], [], [[0, 1]], [], [], []], 4)).toBe(2);
  expect(bestStart([[], []], 3)).toBe(0);
});

test('a preview moves to a match that would be out of view', () => {
  const text = `${'word\n'.repeat(100)}zebra`;
  expect(previewOf(text, patternOf('zebra'))).toBe('…word word word word zebra');
  expect(previewOf(text, patternOf('absent'))).toBe(previewOf(text, null));
});

test('only one name is taken for a symbol', () => {
  expect(['Router::nest', ' Flask.run() ', 'two words', '::'].map(symbolIn)).toEqual([
    'Router::nest',
    'Flask.run',
    undefined,
    undefined,
  ]);
});
