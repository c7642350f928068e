import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import '../automations/phrases';
import '../library/phrases';
import { CHINESE } from './phrases';

vi.mock('../state/preferences', () => ({}));

test('the daemon still says every phrase that is translated', () => {
  const root = join(import.meta.dirname, '../../..');
  const folders = [...readdirSync(join(root, 'crates')).map((name) => `crates/${name}/src`), 'workflows'];
  const files = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.(rs|yaml)$/.test(name))
      .map((name) => readFileSync(join(root, folder, name), 'utf8')),
  );
  const source = files
    .join('\n')
    .replace(/\\\n\s*/g, '')
    .replaceAll('\\"', '"')
    .toLowerCase();
  const isSaid = (phrase: string) =>
    phrase.split(/:\*\*|["`]?\*["`]?/).every((part) => source.includes(part.trim().toLowerCase()));
  expect(Object.keys(CHINESE).filter((phrase) => !isSaid(phrase))).toEqual([]);
});

test('the title and description of everything that is shipped are translated', () => {
  const folder = join(import.meta.dirname, '../../../workflows');
  const texts = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.yaml'))
    .map(
      (name) => parse(readFileSync(join(folder, name), 'utf8')) as { title?: string; description?: string },
    )
    .flatMap(({ title, description }) => [title ?? [], description?.trim() ?? []].flat());
  expect(texts).toContain('Requirement');
  expect(texts.filter((text) => !(text in CHINESE))).toEqual([]);
});
