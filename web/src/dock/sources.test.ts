import { expect, test } from 'vitest';
import { follow, type Source } from './sources';

const source = (id: string, status: Source['status'], workspace: string): Source => ({
  id,
  kind: 'run',
  title: id,
  workspace,
  status,
  at: 0,
});
const ALL = [source('r1', 'running', 'w1'), source('r2', 'running', 'w2'), source('r3', 'done', 'w1')];

test.each([
  ['the page’s own work', ALL, 'r2', 'r1', 'r2'],
  ['the work of the page’s workspace', ALL, 'w2', 'r1', 'r2'],
  ['other work when the page’s has ended', ALL, 'r3', null, 'r1'],
  ['what it followed, while that works', ALL, undefined, 'r2', 'r2'],
  ['the page’s own when nothing works', [source('r4', 'done', 'w1'), ...ALL.slice(2)], 'r3', 'r4', 'r3'],
  ['nothing when there is nothing', [], 'w1', null, undefined],
])('the live log follows %s', (_, sources, page, last, expected) => {
  expect(follow(sources, page, last)?.id).toBe(expected);
});
