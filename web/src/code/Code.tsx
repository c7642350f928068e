// Code within a page. It shows at once, and gains its colours when the worker has them.

import { Fragment, memo, type ReactNode, useMemo, useState } from 'react';
import { Block } from './Block';
import { useColours } from './colours';
import type { Runs } from './grammar';
import { languageOf } from './language';
import { LineText } from './LineText';

/** `language` is a name such as follows a Markdown fence. Without it, `path` tells. */
export function Code({
  text,
  language,
  path,
}: {
  text: string;
  language?: string;
  path?: string;
}): ReactNode {
  const grammar = language?.toLowerCase() || languageOf(path ?? '');
  return <Block text={text}>{(part) => <Part text={part} language={grammar} />}</Block>;
}

const Part = memo(function Part({ text, language }: { text: string; language: string }) {
  const lines = useMemo(() => text.split('\n'), [text]);
  // Text that streams in keeps the colours that it has, and is sent again only once the worker has answered.
  const [asked, setAsked] = useState({ lines, language });
  const [known, setKnown] = useState<{ lines: string[]; runs: Runs[] }>();
  const runs = useColours(asked);
  if (runs && runs !== known?.runs) setKnown({ lines: asked.lines, runs });
  if (asked.language !== language || (runs && asked.lines !== lines)) setAsked({ lines, language });
  return lines.map((line, at) => (
    <Fragment key={at}>
      {at > 0 && '\n'}
      <LineText text={line} runs={line.startsWith(known?.lines[at] ?? '') ? known?.runs[at] : undefined} />
      {line === '' && at === lines.length - 1 && '\n'}
    </Fragment>
  ));
});
