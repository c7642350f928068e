import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inOrder, isAnswer } from './typing';

const turn = () => new Promise((resolve) => setImmediate(resolve));

test('all that is typed arrives in order, one request at a time, with no character cut in two', async () => {
  const texts = fc.array(fc.tuple(fc.string({ unit: fc.constantFrom('a', '中', '😀') }), fc.boolean()));
  await fc.assert(
    fc.asyncProperty(texts, async (typed) => {
      const sent: string[] = [];
      const replies: (() => void)[] = [];
      const send = (text: string) =>
        new Promise<void>((reply) => void (sent.push(text), replies.push(reply)));
      const type = inOrder(send, (error) => expect.unreachable(String(error)), 3);
      for (const [text, isAnswered] of typed) {
        type(text);
        expect(replies.length).toBeLessThanOrEqual(1);
        if (isAnswered) replies.pop()?.();
        await turn();
      }
      for (; replies.length > 0; await turn()) replies.pop()?.();
      expect(sent.join('')).toBe(typed.map(([text]) => text).join(''));
      expect(sent.filter((it) => !it.isWellFormed() || it.length > 4)).toEqual([]);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('what waited behind a failed request is dropped, and typing then goes on', async () => {
  const [sent, errors]: [string[], unknown[]] = [[], []];
  const send = (text: string) =>
    sent.push(text) === 1 ? Promise.reject(new Error('lost')) : Promise.resolve();
  const type = inOrder(send, (error) => errors.push(error));
  type('echo ');
  type('rest\r');
  await turn();
  type('ls');
  expect(sent).toEqual(['echo ', 'ls']);
  expect(errors).toHaveLength(1);
});

test('answers are told from keys', () => {
  const answers = [
    '[?1;2c',
    '[>0;276;0c',
    '[12;1R',
    '[0n',
    '[?2026;2$y',
    '[I',
    ']11;rgb:00/00/00\x1b\\',
    'P1$r0m\x1b\\',
  ];
  expect(answers.filter((it) => !isAnswer(`\x1b${it}`))).toEqual([]);
  expect(
    ['c', '\x1b', '\x1bc', '\x1b[A', '\x1bOP', '\x1b[3~', '\x1b[200~c\x1b[201~'].filter(isAnswer),
  ).toEqual([]);
});
