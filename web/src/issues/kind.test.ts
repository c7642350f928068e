import { expect, test } from 'vitest';
import { issueNamed } from './kind';

test('an issue is named by its number or its address', () => {
  for (const text of ['42', ' #42 ', '＃42']) expect(issueNamed(text)).toEqual({ number: 42, repo: null });
  for (const text of [
    'https://www.GitHub.com/acme/api/issues/42#issuecomment-7',
    'github.com/acme/api/issues/42/',
  ])
    expect(issueNamed(text)).toEqual({ number: 42, repo: 'github.com/acme/api' });
  for (const text of [
    '',
    '0',
    '#',
    '4 2',
    '4/2',
    '42 and more',
    '-1',
    '9'.repeat(20),
    'https://a/b/c/pull/4',
  ])
    expect(issueNamed(text), text).toBeNull();
});
