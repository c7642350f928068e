import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dataOf, plain } from '../settings/document';
import { addHook, addReference, addStage, fileOf, move, named, refer, remove, setId, setKeys } from './edits';
import { flowOf, type Keys, spotFinder } from './model';

const FILE = `# The team's flow.
version: 1
name: ours   # aligned
description: >
  Folded over
  two lines.
x-unknown: { kept: 007 }
stages:
  # Ask first.
  - requirement # short
  - { stage: design, use: codex }
  # The docs.
  - id: docs
    prompt: |
      Write {{ task }}
      # not a comment
    x-own: 1.10 # why
hooks:
  - { id: lint, when: after-stage, stage: design, run: "npm run lint" }
# The end.
`;

const stage = (index: number) => ({ list: 'stages', index }) as const;
const hook = (index: number) => ({ list: 'hooks', index }) as const;
const ids = (text: string) => flowOf(text)?.stages.map(({ id }) => id);

describe('an edit changes only its own lines', () => {
  test.each<[string, (text: string) => string, string, string]>([
    ['a value', (it) => setKeys(it, stage(1), { use: 'claude' }), 'use: codex', 'use: claude'],
    ['a key that goes', (it) => setKeys(it, stage(1), { use: undefined }), ', use: codex', ''],
    [
      'a short reference that gets a key',
      (it) => setKeys(it, stage(0), { gate: true }),
      '- requirement # short\n',
      '- stage: requirement # short\n    gate: true\n',
    ],
    ['a new setting', (it) => setKeys(it, null, { auto: true }), 'stages:', 'auto: true\nstages:'],
    [
      'text of several lines',
      (it) => setKeys(it, stage(1), { instructions: '一\ntwo' }),
      '{ stage: design, use: codex }',
      'stage: design\n    use: codex\n    instructions: |-\n      一\n      two',
    ],
    [
      'a second use of a stage',
      (it) => addReference(it, 'design'),
      'hooks:',
      '  - stage: design\n    id: design-2\nhooks:',
    ],
    ['a name', (it) => named(it, 'theirs'), 'ours   #', 'theirs #'],
  ])('%s', (_, edit, before, after) => {
    const expected = FILE.replace(before, after);
    expect(edit(FILE)).toBe(expected);
    const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    expect(edit(windows(FILE))).toBe(windows(expected));
  });
});

test.each(['', '  ', '    '])('a list keeps its indentation of %j', (indent) => {
  const text = `stages: # all\n${indent}# First.\n${indent}- stage: design\n${indent}  gate: true\n`;
  expect(addReference(text, 'test')).toBe(`${text}${indent}- stage: test\n`);
});

const SHIPPED = new URL('../../../workflows/', import.meta.url);
const shipped = readdirSync(SHIPPED, { recursive: true, encoding: 'utf8' }).filter((it) =>
  it.endsWith('.yaml'),
);

test.each(shipped)('an edit and its reverse leave %s as it was', (path) => {
  const text = readFileSync(new URL(path, SHIPPED), 'utf8');
  const edited = setKeys(text, null, { extra: 'yes' });
  expect(edited).not.toBe(text);
  expect(setKeys(edited, null, { extra: undefined })).toBe(text);
});

test('a stage moves with its comments, and moving it back restores the file', () => {
  const moved = move(FILE, stage(0), 2);
  expect(ids(moved)).toEqual(['design', 'docs', 'requirement']);
  expect(moved).toContain('# why\n  # Ask first.\n  - requirement # short\nhooks:');
  expect(move(moved, stage(2), 0)).toBe(FILE);
});

test("a stage's hooks follow its id, and pass to the slot before when it goes", () => {
  expect(flowOf(setId(FILE, stage(1), '设计'))?.hooks[0]?.keys.stage).toBe('设计');
  const once = remove(FILE, stage(1));
  expect(flowOf(once)?.hooks[0]?.keys).toMatchObject({ when: 'after-stage', stage: 'requirement' });
  expect(flowOf(remove(once, stage(0)))?.hooks[0]?.keys).toEqual({
    id: 'lint',
    when: 'before-run',
    run: 'npm run lint',
  });
});

test('the last hook takes its list along, and a copied hook takes the slot that it is put in', () => {
  const bare = remove(FILE, hook(0));
  expect(bare).toBe(FILE.replace(/hooks:\n.*\n/, ''));
  const keys = { version: '1', when: 'after-stage', stage: 'test', prompt: 'Note it', tools: ['read'] };
  expect(addHook(bare, 'my notes', keys, { when: 'after-run' })).toContain(
    'hooks:\n  - id: my-notes\n    when: after-run\n    prompt: Note it\n    tools: [read]\n# The end.',
  );
});

test('a stage that is saved to the library becomes a reference under its old id', () => {
  const docs = flowOf(FILE)!.stages[2]!;
  expect(dataOf(fileOf(docs.keys))).toEqual({ version: '1', prompt: docs.keys.prompt, 'x-own': '1.10' });
  const text = refer(FILE, docs, 'manual');
  expect(flowOf(text)?.stages[2]?.keys).toEqual({ id: 'docs', stage: 'manual' });
  expect(text).toContain('# why');
});

test('an alias keeps its meaning when its anchor moves after it or goes', () => {
  const text = 'stages:\n  - &a { id: a, prompt: &p Go }\n  - { <<: *a, id: b }\n  - { id: c, prompt: *p }\n';
  const prompts = (text: string) =>
    flowOf(text)?.stages.map(({ id, keys }) => `${id} ${String(keys.prompt)}`);
  expect(prompts(move(text, stage(0), 2))).toEqual(['b Go', 'c Go', 'a Go']);
  expect(prompts(remove(text, stage(0)))).toEqual(['b Go', 'c Go']);
});

test.each(['', '# only this\n', 'stages:\n', 'stages: # none\n', 'stages: []\n', '{ name: x }'])(
  'a stage can be added to %j',
  (text) => expect(ids(addReference(text, 'test'))).toEqual(['test']),
);

test('one stage in place of a list is a list of one', () => {
  expect(ids(addReference('stages: develop\n', 'test'))).toEqual(['develop', 'test']);
});

test('text that is not YAML is refused, not rewritten', () => {
  expect(flowOf('stages: [a')).toBeUndefined();
  expect(() => addReference('stages: [a', 'test')).toThrow();
  expect(named('name: [a', 'b')).toBe('name: [a');
});

test('a line belongs to its stage or hook', () => {
  const at = spotFinder(`\uFEFF${FILE.replaceAll('\n', '\r\n')}`);
  expect([3, 10, 11, 13, 17, 18, 19].map(at)).toEqual([
    undefined,
    stage(0),
    stage(1),
    stage(2),
    stage(2),
    undefined,
    hook(0),
  ]);
});

test('random edits give what the same edits give on plain data, and lose no comment', () => {
  const pieces = [
    'a',
    '中',
    ' ',
    '\n',
    '\t',
    '#',
    ': ',
    '- ',
    '"',
    "'",
    '{{ x }}',
    '\\',
    'true',
    '|',
    '---',
    ',',
    '*',
    'null',
  ];
  const words = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((it) => it.join(''));
  const edit = fc.record({
    kind: fc.constantFrom('set', 'set', 'top', 'move', 'refer', 'own', 'remove', 'hook'),
    at: fc.nat(),
    to: fc.nat(),
    key: fc.constantFrom('title', 'prompt', 'use', 'skills'),
    value: fc.oneof(words, words, fc.boolean(), fc.array(words, { maxLength: 3 }), fc.constant(undefined)),
  });
  const starts = [
    FILE,
    `\uFEFF${FILE.replaceAll('\n', '\r\n')}`,
    '# Top.\nstages: [requirement, design] # Both.\n',
    'stages:\n# One.\n- stage: design\n  gate: true\n\n# Two.\n- test\nauto: true\n',
  ];
  const put = (keys: Keys, key: string, value: unknown) =>
    value === undefined ? delete keys[key] : (keys[key] = value);
  const property = fc.property(
    fc.constantFrom(...starts),
    fc.array(edit, { maxLength: 10 }),
    (start, edits) => {
      let text = start;
      let comments: string[] = plain(start).match(/# (?!not a).*/g) ?? [];
      const { keys: top, ...flow } = flowOf(start)!;
      const stages = flow.stages.map(({ keys }) => keys);
      let hooks = flow.hooks.length;
      for (const [number, { kind, at, to, key, value }] of edits.entries()) {
        const [index, id] = [at % stages.length, `n${number}`];
        if (kind === 'top') {
          text = setKeys(text, null, { [key]: value });
          put(top, key, value);
        } else if (kind === 'hook') {
          text = addHook(text, id, { run: 'true' }, { when: 'after-run' });
          hooks++;
        } else if (kind === 'own') {
          text = addStage(text, id, { prompt: 'Go\n' });
          stages.push({ id, prompt: 'Go\n' });
        } else if (kind === 'refer' || stages.length === 0) {
          text = addReference(text, id);
          stages.push({ stage: id });
        } else if (kind === 'set') {
          text = setKeys(text, stage(index), { [key]: value });
          put(stages[index]!, key, value);
        } else if (kind === 'move') {
          text = move(text, stage(index), to % stages.length);
          stages.splice(to % stages.length, 0, ...stages.splice(index, 1));
        } else {
          text = remove(text, stage(index));
          stages.splice(index, 1);
          comments = comments.filter((it) => it !== '# short' && it !== '# why');
        }
        const now = flowOf(text);
        expect(
          now?.stages.map(({ keys }) => keys),
          text,
        ).toEqual(stages);
        expect({ ...now?.keys, stages: 0, hooks: now?.hooks.length }, text).toEqual({
          ...top,
          stages: 0,
          hooks,
        });
        for (const comment of comments) expect(text).toContain(comment);
        expect(text.startsWith('\uFEFF')).toBe(start.startsWith('\uFEFF'));
        expect(text).not.toMatch(start.includes('\r') ? /(?<!\r)\n/ : /\r/);
      }
    },
  );
  fc.assert(property, { seed: 5, numRuns: Number(process.env.PROPTEST_CASES ?? 200) });
});
