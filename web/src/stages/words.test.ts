import { expect, test } from 'vitest';
import { readReport, withoutTags } from './words';

test('a document’s tags go, unless they are quoted as code', () => {
  expect(withoutTags('<document>\r\n# A')).toEqual({ text: '\r\n# A', opens: true });
  expect(withoutTags('end</document>')).toEqual({ text: 'end', opens: false });
  expect(withoutTags('Use `<document>`.')).toEqual({ text: 'Use `<document>`.', opens: false });
});

test('only whole JSON with findings is a report', () => {
  expect(readReport('{"summary":"Fine.","findings":[{},{}]}')).toEqual({ summary: 'Fine.', count: 2 });
  expect(readReport('{"summary":{},"findings":[]}')).toEqual({ summary: '', count: 0 });
  for (const other of ['{"summary":"Fi', 'null', '[]', '{"findings":3}'])
    expect(readReport(other)).toBeUndefined();
});
