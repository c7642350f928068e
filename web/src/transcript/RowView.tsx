// One row of a transcript.

import { ArrowLeftRight, Brain, CircleHelp, Info, ScrollText } from 'lucide-react';
import { createContext, lazy, memo, type ReactNode, Suspense, use } from 'react';
import { Markdown, MarkdownBlock } from '../markdown/Markdown';
import { useAgentName } from '../protocol/queries';
import { Ansi, Output } from './Ansi';
import { Ending } from './Ending';
import { Disclosure } from './Disclosure';
import { Message } from './Message';
import { useT } from './messages';
import type { Row } from './rows';
import { ToolCard } from './ToolCard';
import css from './Transcript.module.css';

const Phrase = lazy(async () => ({ default: (await import('./phrases')).Phrase }));
const Recalled = lazy(async () => ({ default: (await import('./Recalled')).Recalled }));

/** Shows some rows in a way of its own, and gives `undefined` for the others. */
export const Dress = createContext<(row: Row) => ReactNode>(() => undefined);

export const RowView = memo(function RowView({ row, isSought }: { row: Row; isSought: boolean }): ReactNode {
  const dressed = use(Dress)(row);
  return (
    <div className={css.row} data-type={row.type} data-sought={isSought || undefined}>
      {dressed === undefined ? <Content row={row} /> : dressed}
    </div>
  );
});

function Content({ row }: { row: Row }): ReactNode {
  const t = useT();
  switch (row.type) {
    case 'message':
      return (
        <>
          {row.changesAgent && <AgentChange agent={row.turn.agent} />}
          <Message text={row.turn.message} files={row.turn.attachments} />
        </>
      );
    case 'block':
      return <MarkdownBlock {...row.block} />;
    case 'output':
      return <Ansi text={row.text} />;
    case 'tool':
      return <ToolCard log={row.log} entry={row.call} isLive={row.isLive} />;
    case 'reasoning':
      return (
        <Disclosure
          id={row.key}
          icon={Brain}
          title={t(row.isLive ? 'thinking' : 'reasoning')}
          detail={row.text.slice(0, 300).replaceAll('**', '')}
        >
          <div className={css.reasoning}>
            <Markdown text={row.text} />
          </div>
        </Disclosure>
      );
    case 'prompt':
    case 'unrecognized':
      return (
        <Disclosure id={row.key} icon={row.type === 'prompt' ? ScrollText : CircleHelp} title={t(row.type)}>
          <div className={css.panel}>
            <Output text={row.text} label={t(row.type)} />
          </div>
        </Disclosure>
      );
    case 'recalled':
      return (
        <Suspense fallback={<div className={css.line} />}>
          <Recalled id={row.key} learnings={row.learnings} />
        </Suspense>
      );
    case 'notice':
      return (
        <p className={css.notice}>
          <Info />
          <span>
            <Suspense fallback={row.text}>
              <Phrase text={row.text} />
            </Suspense>
          </span>
        </p>
      );
    case 'ending':
      return <Ending turn={row.turn} reply={row.reply} />;
  }
}

function AgentChange({ agent }: { agent: string }): ReactNode {
  const [t, nameOf] = [useT(), useAgentName()];
  return (
    <p className={css.change}>
      <ArrowLeftRight />
      {t('takesOver', { agent: nameOf(agent) })}
    </p>
  );
}
