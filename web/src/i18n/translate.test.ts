import { expect, test } from 'vitest';
import { type Table, translator } from './translate';

const TABLE: Table<string> = {
  files_one: ['{{count, number}} file', '{{count, number}} 个文件'],
  files_other: ['{{count, number}} files', '共 {{count, number}} 个文件'],
  line: ['Line {{count}} of {{name}}', '{{name}} 的第 {{count}} 行'],
};
const [en, zh] = [translator(TABLE, 'en'), translator(TABLE, 'zh')];

test("a count picks its language's plural, and is grouped only where the text asks", () => {
  expect([0, 1, 1200].map((count) => en('files', { count }))).toEqual(['0 files', '1 file', '1,200 files']);
  expect(zh('files', { count: 1 })).toBe('共 1 个文件');
  expect(zh('line', { count: 1200, name: 'a' })).toBe('a 的第 1200 行');
});

test('a value stays text, and what is missing shows by its name', () => {
  expect(en('line', { count: 1, name: '$& {{count}} $t(line)' })).toBe('Line 1 of $& {{count}} $t(line)');
  expect(en('line', { count: 1 })).toBe('Line 1 of {{name}}');
  expect(en('constructor')).toBe('constructor');
});
