import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { WorkflowArg } from '../protocol/generated';
import { flagOf, splitFlags } from './flags';

const arg = (name: string, kind: string): WorkflowArg => ({ name, kind, description: null, default: '' });
const DECLARED = [arg('quick', 'boolean'), arg('plan_review', 'boolean'), arg('guard', 'string')];

test.each([
  ['--quick fix the typo', 'fix the typo', { quick: 'true' }, null],
  [' —Quick\r\n修正错字 --no-plan-review ', '修正错字', { quick: 'true', plan_review: 'false' }, null],
  ['fix it --guard “npm test” --quick=no', 'fix it', { guard: 'npm test', quick: 'no' }, null],
  ['--guard="a --quick" fix it', 'fix it', { guard: 'a --quick' }, null],
  ['make --quick faster', 'make --quick faster', {}, null],
  ['--quick -- document --guard x', 'document --guard x', { quick: 'true' }, null],
  ['--quik fix it', '--quik fix it', {}, '--quik'],
  ['--guard --quick', '--guard', { quick: 'true' }, '--guard'],
  ['--no-guard fix it', '--no-guard fix it', {}, '--no-guard'],
])('%j', (text, task, args, stray) => {
  expect(splitFlags(text, DECLARED)).toEqual({ task, args, stray });
});

test('a workflow with no arguments takes all as its task', () => {
  expect(splitFlags('--verbose is broken', [])).toEqual({
    task: '--verbose is broken',
    args: {},
    stray: null,
  });
});

test('a flag as it is shown reads back, on either side of any task', () => {
  const words = fc.stringMatching(/^[a-z中][a-z中 .=-]{0,20}[a-z中]$/).filter((it) => !it.includes('--'));
  const holds = fc.property(words, words, fc.boolean(), (task, guard, isFirst) => {
    const flag = flagOf(arg('guard', 'string'), guard);
    const text = isFirst ? `${flag} ${task}` : `${task} ${flag}`;
    expect(splitFlags(text, DECLARED)).toEqual({ task, args: { guard }, stray: null });
  });
  fc.assert(holds, { seed: 1 });
});
