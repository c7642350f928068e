import fc from 'fast-check';
import { expect, test } from 'vitest';
import { localPath, locate } from './images';

const ROOTS = [
  { name: 'api', path: '/work/my api' },
  { name: 'inner', path: '/work/my api/inner' },
];

function check(address: string): string | null {
  const path = localPath(address);
  const found = path && locate(path, '/work/my api/docs', ROOTS);
  return found ? `${found.project}:${found.path}` : null;
}

test.each([
  ['a.png', 'api:docs/a.png'],
  ['./../%E5%9B%BE.png?raw=1', 'api:图.png'],
  ['100%.png', 'api:docs/100%.png'],
  ['file:///work/my%20api/inner/a.png', 'inner:a.png'],
  ['/work/my api2/a.png', null],
  ['../../../etc/a.png', null],
  ['https://example.com/work/my%20api/a.png', null],
  ['//example.com/a.png', null],
  ['file://example.com/a.png', null],
  ['data:image/png;base64,AA', null],
])('%s is %s', (address, expected) => expect(check(address)).toBe(expected));

test('no address leads out of a project', () => {
  const part = fc.constantFrom('..', '.', '', '%2e%2e', '%2F', 'work', 'my api', 'a.png', '%');
  const staysInside = (all: string[]) => !/[:/]\.\.(\/|$)|:\//.test(check(all.join('/')) ?? '');
  fc.assert(fc.property(fc.array(part), staysInside), { seed: 1 });
});
