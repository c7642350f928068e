import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import '../automations/phrases';
import '../launch/phrases';
import { CHINESE } from './phrases';

vi.mock('../state/preferences', () => ({}));

test('the daemon still says every phrase that is translated', () => {
  const root = join(import.meta.dirname, '../../..');
  const folders = [
    ...['engine', 'daemon', 'agents', 'git', 'discipline'].map((name) => `crates/${name}/src`),
    'workflows',
  ];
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
