import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dataOf, edit, type Path, type Value, valueAt } from './document';
import { joinWords, splitWords } from './words';

const FILE = `# My settings

agent: codex                 # the usual one
warm: { max: 4, idle: 10m }  # processes
later: [1, 2]

# Who does the work
agents:
  Claude:   # mostly
    # At the office
    proxy: http://old:1 # the proxy
    env:
      PIN: 007
      RATE: 1.10
failover: # in order
  - codex # first
  - gemini # second
# The end
`;
const PROXY = ['agents', 'claude', 'proxy'];
const comments = (text: string) => text.match(/# [A-Za-z]{2}.*/g)?.sort();

test('a change leaves every other line as it was, under an id in another letter case', () => {
  expect(edit(FILE, PROXY, 'http://new:2')).toBe(FILE.replace('old:1', 'new:2'));
});

test('CRLF and a byte-order mark stay', () => {
  const dress = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  expect(edit(dress(FILE), PROXY, 'http://new:2')).toBe(dress(FILE.replace('old:1', 'new:2')));
});

test.each(['', '\n', '{}\n', 'agents:\n', 'agents: {}\n', 'agents:\n  claude:\n'])(
  '%j takes a first setting',
  (text) => {
    expect(edit(text, PROXY, '')).toBe('agents:\n  claude:\n    proxy: ""\n');
  },
);

test('a file of comments keeps them, and is itself again once the setting goes', () => {
  const text = edit('# Nothing yet\n', PROXY, 'x:1');
  expect(valueAt(dataOf(text), PROXY)).toBe('x:1');
  expect(edit(text, PROXY, undefined)).toBe('# Nothing yet\n');
});

test('the indentation of the file is followed', () => {
  const text = 'agents:\n    codex:\n        proxy: a\nfailover:\n- codex\n';
  expect(dataOf(edit(text, ['failover'], ['codex', 'pi']))).toMatchObject({ failover: ['codex', 'pi'] });
  expect(edit(text, PROXY, 'b')).toContain('    codex:\n        proxy: a\n    claude:\n        proxy: b\n');
});

test('a comment moves with its item', () => {
  expect(edit(FILE, ['failover'], ['gemini', 'codex'])).toContain('  - gemini # second\n  - codex # first\n');
});

test('a change through an alias is not made to its anchor', () => {
  const text = edit('agents:\n  codex: &all\n    proxy: a\n  claude: *all\n', PROXY, 'b');
  expect(dataOf(text)).toEqual({ agents: { codex: { proxy: 'a' }, claude: { proxy: 'b' } } });
});

test('a change of spaces within a value is not undone', () => {
  expect(dataOf(edit('a: x y\nb: x\n', ['a'], 'xy'))).toEqual({ a: 'xy', b: 'x' });
});

test('text that is not YAML is never rewritten', () => {
  expect(() => edit('agents: [\n', PROXY, 'a')).toThrow();
  expect(dataOf('agents: [\n')).toBeUndefined();
});

test('after any changes each value reads back, and no comment or unknown key is lost', () => {
  const word = fc.oneof(
    fc.string({ unit: fc.constantFrom(...'a1 :#\'"\\-[]{},&*~中') }).map((it) => it.replaceAll('# ', '#')),
    fc.constantFrom('true', 'null', '~', '1e3'),
  );
  const paths = fc.constantFrom<Path>(
    PROXY,
    ['agent'],
    ['failover'],
    ['warm', 'max'],
    ['agents', 'pi', 'state'],
    ['agents', 'CLAUDE', 'env', 'PIN'],
  );
  const values = fc.oneof<fc.Arbitrary<Value>[]>(
    word,
    fc.boolean(),
    fc.array(word, { maxLength: 3 }),
    fc.constant(undefined),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(paths, values), { maxLength: 6 }), (changes) => {
      let text = FILE;
      for (const [path, value] of changes) {
        text = edit(text, path, value);
        expect(valueAt(dataOf(text), path)).toEqual(value);
      }
      expect(comments(text)).toEqual(comments(FILE));
      expect(text).toContain('later: [1, 2]\n');
      expect(text).toContain('RATE: 1.10\n');
    }),
    { seed: 1, numRuns: 120 },
  );
}, 120_000);

test('a command is the same words after it has been a line', () => {
  const words = fc.array(fc.string({ unit: fc.constantFrom(...'a \'"\\$中\n') }));
  fc.assert(
    fc.property(words, (it) => void expect(splitWords(joinWords(it))).toEqual(it)),
    { seed: 1 },
  );
  expect(splitWords('run "my agent" a\\ b --x=\'\'')).toEqual(['run', 'my agent', 'a b', '--x=']);
  expect(splitWords('run "open')).toBeUndefined();
});
