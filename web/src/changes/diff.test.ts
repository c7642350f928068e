import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isOn, type Line, parseDiff } from './diff';
import { branchesOf, groupsOf } from './entries';
import { excerptOf, follow, spanOf } from './excerpt';
import { type Comment, feedbackText } from './feedback';
import { lineRows, type Range } from './rows';
import { changedWords, marksOf } from './words';
import type { ProjectChanges } from '../protocol/generated';

const SEEDED = { seed: 4, numRuns: 200 };

function diffOf(before: string, after: string, whole = false) {
  const { hunks } = structuredPatch('a', 'b', before, after, '', '', { context: whole ? 1e6 : 3 });
  const range = (start: number, count: number) => `${count ? start : start - 1},${count}`;
  const lines = hunks.flatMap((it) => [
    `@@ -${range(it.oldStart, it.oldLines)} +${range(it.newStart, it.newLines)} @@`,
    ...it.lines,
  ]);
  return parseDiff(`${lines.join('\n')}\n`, '', whole);
}

const text = fc.constantFrom('', 'a', '+b', '-- c', '@@ -1 +1 @@', '\\ d', '中文', 'e\r');
/** Two files that share most of their lines. */
const files = fc
  .tuple(fc.array(fc.tuple(text, fc.nat(9)), { maxLength: 60, size: 'max' }), fc.boolean(), fc.boolean())
  .map(([lines, ...ends]) =>
    ends.map((isEnded, side) => {
      const own = lines.filter(([, owner]) => owner !== side).map(([line]) => line);
      return own.join('\n') + (isEnded ? '\n' : '');
    }),
  )
  .filter((both): both is [string, string] => both[0] !== both[1]);

const written = ({ text, ending }: Line) => text + { lf: '\n', crlf: '\r\n', none: '' }[ending];

test('each line has the number and the bytes that it has in its file', async () => {
  const holds = fc.asyncProperty(files, fc.boolean(), async ([before, after], whole) => {
    const { lines } = await diffOf(before, after, whole);
    for (const [side, file] of [
      ['old', before],
      ['new', after],
    ] as const) {
      const own = lines.filter((line) => isOn(line, side));
      for (const line of own) expect(written(line)).toBe(file.split(/(?<=\n)/)[line[side] - 1]);
      if (whole) expect(own.map(written).join('')).toBe(file);
    }
  });
  await fc.assert(holds, SEEDED);
});

test('rows and gaps account for every line once, in both layouts', async () => {
  const holds = fc.asyncProperty(files, fc.boolean(), fc.nat(40), async ([before, after], split, from) => {
    const diff = await diffOf(before, after, true);
    const rows = lineRows('', diff, split, [[from, from + 2] as Range], []);
    const seen = rows.flatMap((row) => {
      if (row.type === 'line') return [...new Set([row.left, row.right])].filter((line) => !!line);
      const [first = 0, last = 0] = row.type === 'gap' ? row.range : [];
      return diff.lines.filter(({ sign, old }) => sign === ' ' && first <= old && old <= last);
    });
    expect(seen.map(({ index }) => index).sort((a, b) => a - b)).toEqual([...diff.lines.keys()]);
    expect(new Set(rows.map(({ key }) => key)).size).toBe(rows.length);
  });
  await fc.assert(holds, SEEDED);
});

test('a comment stays where it is while its diff does', async () => {
  const side = fc.constantFrom(null, 'old', 'new');
  const holds = fc.asyncProperty(files, fc.nat(), fc.nat(), side, async ([before, after], a, b, side) => {
    const diff = await diffOf(before, after);
    const on = excerptOf(diff, { first: a % diff.lines.length, last: b % diff.lines.length, side });
    fc.pre(!!on);
    expect(follow(diff, on)).toEqual(on);
    expect(excerptOf(diff, spanOf(diff, on)!)).toEqual(on);
  });
  await fc.assert(holds, SEEDED);
});

test('a comment follows its line, and does not go to another that only looks like it', async () => {
  const on = excerptOf(await diffOf('', 'a {\n}\nb {\n}\n'), { first: 3, last: 3, side: null })!;
  expect(follow(await diffOf('', 'top\nmore\na {\n}\nb {\n}\n'), on)?.to.line).toBe(6);
  expect(follow(await diffOf('', 'a {\n}\n'), on)).toBeNull();
});

test('a range keeps its length when more of the file is fetched', async () => {
  const middle = 'same\n'.repeat(20);
  const [before, after] = [`a\n${middle}b\n`, `A\n${middle}B\n`];
  const part = await diffOf(before, after);
  const on = excerptOf(part, { first: 1, last: part.lines.length - 1, side: 'new' })!;
  expect(follow(await diffOf(before, after, true), on)).toMatchObject({
    from: { line: 1 },
    to: { line: 22 },
  });
});

test('feedback names the place, and fences the quote whatever it holds', async () => {
  const on = excerptOf(await diffOf('```\n', 'new\n'), { first: 0, last: 1, side: null });
  const comment: Comment = { id: '', project: 'api', path: 'a b.md', on, text: 'Why?', outdated: false };
  expect(feedbackText([comment], ' Thanks. ')).toBe(
    'Thanks.\n\nAddress these review comments on the changes.\n\n' +
      'Project api, file `a b.md`, from old line 1 to new line 1:\n````diff\n-```\n+new\n````\nWhy?',
  );
  expect(feedbackText([], 'Only a note')).toBe('Only a note');
});

test('words are marked only in lines that are alike', () => {
  expect(changedWords('let a = old(1);', 'let a = newer(1);')).toEqual({ old: [[8, 11]], new: [[8, 13]] });
  expect(changedWords('每页最多五十条', '每页最多九十条')).toEqual({ old: [[4, 5]], new: [[4, 5]] });
  expect(changedWords('return total;', 'throw new Error(message);')).toBeUndefined();
});

test('a changed line is compared with its likeness, past a line that was put before it', async () => {
  const { lines } = await diffOf('return rows;\n', 'check(page);\nreturn paged;\n');
  expect(lines.map((line) => marksOf(lines, line))).toEqual([[[7, 11]], undefined, [[7, 12]]]);
});

test('the tree lists files in the order of the diffs, and joins lone folders', () => {
  const paths = ['z.ts', 'src/b/x.ts', 'src/a.ts', 'src/B/y.ts', 'src-2/deep/er/c.ts', 'A.md'];
  const groups = groupsOf([{ project: 'api', files: paths.map((path) => ({ path })) } as ProjectChanges]);
  const branches = branchesOf(groups, new Set());
  expect(branches.map(({ name, depth }) => ' '.repeat(depth) + name).join('|')).toBe(
    'src| B|  y.ts| b|  x.ts| a.ts|src-2/deep/er| c.ts|A.md|z.ts',
  );
  expect(branches.flatMap(({ entry }) => entry ?? [])).toEqual(groups[0]?.entries);
});
