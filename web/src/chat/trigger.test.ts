import { expect, test } from 'vitest';
import { complete, triggerAt } from './trigger';

/** `|` is the caret. */
function completed(typed: string, name: string): string | null {
  const text = typed.replace('|', '');
  const trigger = triggerAt(text, typed.indexOf('|'));
  const next = trigger && complete(text, trigger, name);
  return next && `${next.text.slice(0, next.caret)}|${next.text.slice(next.caret)}`;
}

test.each([
  ['/re|', 'review', '/review |'],
  ['/r|ev the API', 'review', '/review |the API'],
  ['see /re|', 'review', null],
  ['/usr/bin|', 'review', null],
  ['/review the|', 'review', null],
  ['see @a| now', 'src/a.ts', 'see @src/a.ts |now'],
  ['看看@说|里的内容', 'docs/说 明.md', '看看@"docs/说 明.md" |里的内容'],
  ['@|', 'a.txt', '@a.txt |'],
  ['ann@exam|', 'a.txt', null],
])('%s', (typed, name, expected) => expect(completed(typed, name)).toBe(expected));
