// The rows of a worker's conversation that would be noise as they are: a document's tags, and a review's JSON.

import { FileText, ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { Markdown, MarkdownBlock } from '../markdown/Markdown';
import { Output } from '../transcript/Ansi';
import { Disclosure } from '../transcript/Disclosure';
import type { Row } from '../transcript/rows';
import transcript from '../transcript/Transcript.module.css';
import { useT } from './messages';
import css from './Stages.module.css';
import { readReport, withoutTags } from './words';

export function dressStage(row: Row): ReactNode {
  if (row.type !== 'block' || row.block.kind === 'code') return undefined;
  const { text, opens } = withoutTags(row.block.text);
  if (text === row.block.text) return undefined;
  return (
    <>
      {opens && <NewDocument />}
      {text.trim() && <MarkdownBlock {...row.block} text={text} />}
    </>
  );
}

export function dressReview(row: Row): ReactNode {
  if (row.type !== 'block') return undefined;
  const { kind, language, text, whole, continues } = row.block;
  // The first block of a fence has all of its code.
  if (kind === 'code' && language === 'json') return continues ? null : <Report id={row.key} json={whole} />;
  const json = whole || text;
  return json.startsWith('{') && !row.block.isCut && readReport(json) ? (
    <Report id={row.key} json={json} />
  ) : undefined;
}

function NewDocument(): ReactNode {
  return (
    <p className={transcript.notice}>
      <FileText />
      {useT()('newDocument')}
    </p>
  );
}

function Report({ id, json }: { id: string; json: string }): ReactNode {
  const t = useT();
  const report = readReport(json);
  return (
    <div className={css.report}>
      {report?.summary && <Markdown text={report.summary} />}
      <Disclosure id={id} icon={ListChecks} title={report ? t('findings', { count: report.count }) : 'JSON'}>
        <div className={transcript.panel}>
          <Output text={json} label={t('report')} />
        </div>
      </Disclosure>
    </div>
  );
}
