// The rows of a worker's conversation that would be noise as they are: its instructions, a document's tags, a report.

import { FileText, ListChecks, ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { Markdown, MarkdownBlock } from '../markdown/Markdown';
import type { TurnView } from '../protocol/generated';
import { Output } from '../transcript/Ansi';
import { Disclosure } from '../transcript/Disclosure';
import { Message } from '../transcript/Message';
import type { Row } from '../transcript/rows';
import transcript from '../transcript/Transcript.module.css';
import { useT } from './messages';
import css from './Stages.module.css';
import { readReport, splitPrompt, withoutTags } from './words';

export function dressStage(row: Row): ReactNode {
  if (row.type === 'message') return <Prompt id={row.key} turn={row.turn} />;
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
  if (row.type !== 'block') return dressStage(row);
  const { kind, language, text, whole, continues } = row.block;
  // The first block of a fence has all of its code.
  if (kind === 'code' && language === 'json') return continues ? null : <Report id={row.key} json={whole} />;
  const json = whole || text;
  return json.startsWith('{') && !row.block.isCut && readReport(json) ? (
    <Report id={row.key} json={json} />
  ) : undefined;
}

function Prompt({ id, turn }: { id: string; turn: TurnView }): ReactNode {
  const t = useT();
  const { said, instructions } = splitPrompt(turn.message);
  return (
    <>
      {said && <Message text={said} files={turn.attachments} />}
      {instructions && (
        <Disclosure id={id} icon={ScrollText} title={t('instructions')}>
          <div className={transcript.panel}>
            <Output text={instructions} label={t('instructions')} />
          </div>
        </Disclosure>
      )}
    </>
  );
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
