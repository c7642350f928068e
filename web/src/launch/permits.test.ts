import { expect, test } from 'vitest';
import type { Permit } from '../protocol/generated';
import { alike, together, unusual } from './permits';

const RUN: Permit = { shell: [], 'fs:read': [], 'fs:write': [] };

test.each<[Permit, boolean]>([
  [RUN, false],
  [{ agent: [['claude']] }, false],
  [{ ...RUN, 'fs:write': [['out']] }, false],
  [{ ...RUN, credentials: [['TOKEN'], []] }, false],
  [{ ...RUN, credentials: [['TOKEN']] }, true],
  [{ ...RUN, net: [] }, true],
  [{ ...RUN, unguarded: [] }, true],
  [{ agent: [], git: [] }, true],
])('%j is more than usual: %s', (permit, expected) => {
  expect(unusual([{ step: 'a', permit }], [{ id: 'a', kind: 'run', title: 'make' }]).length > 0).toBe(
    expected,
  );
});

test('checks and the merge are usual, and a command cannot pass for one', () => {
  const steps = [
    { id: 'lint', kind: 'check', title: 'make lint' },
    { id: 'checks', kind: 'action', title: 'project.checks' },
    { id: 'land', kind: 'action', title: 'git.merge' },
    { id: 'post', kind: 'action', title: 'http.request' },
    { id: 'named', kind: 'run', title: 'git.merge' },
    { id: 'twice', kind: 'check', title: 'make' },
    { id: 'twice', kind: 'run', title: 'make' },
  ] as const;
  const permits = [...new Set(steps.map(({ id }) => id)), 'unlisted'].map((step) => ({
    step,
    permit: { net: [] },
  }));
  expect(unusual(permits, [...steps]).map(({ step }) => step)).toEqual([
    'post',
    'named',
    'twice',
    'unlisted',
  ]);
});

test('steps that may touch the same share a line, which has the narrowest scope', () => {
  const lines = alike([
    { step: 'a', permit: { shell: [], net: [['*.example.com'], ['api.example.com']] } },
    { step: 'b', permit: {} },
    { step: 'c', permit: { net: [] } },
    { step: 'd', permit: { net: [['api.example.com']], shell: [] } },
    { step: 'c', permit: { net: [] } },
  ]);
  expect(
    lines.map(({ steps, grants }) => [steps, grants.map((it) => [it.capability, ...it.scope].join(' '))]),
  ).toEqual([
    [
      ['a', 'd'],
      ['net api.example.com', 'shell'],
    ],
    [['c'], ['net']],
  ]);
});

test("a spell's summary never shows less than one of its steps may do", () => {
  const grants = together([
    { step: 'a', permit: { net: [['a.example']], 'fs:write': [['out']] } },
    { step: 'b', permit: { net: [['b.example', 'a.example']], 'fs:write': [] } },
  ]);
  expect(grants.map((it) => [it.capability, ...it.scope])).toEqual([
    ['net', 'a.example', 'b.example'],
    ['fs:write'],
  ]);
});
