// A tool's call: one line, which unfolds to what went in and what came out.

import {
  Bot,
  FilePenLine,
  FileText,
  Globe,
  type LucideIcon,
  Search,
  SquareTerminal,
  Wrench,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Patch } from '../code/Patch';
import { useCommon } from '../i18n/common';
import { Markdown } from '../markdown/Markdown';
import type { ToolKind } from '../protocol/generated';
import { Button, CopyButton } from '../ui/Button';
import { Badge, LineCounts, StatusIcon } from '../ui/Status';
import { Output } from './Ansi';
import type { Call } from './fold';
import { Disclosure } from './Disclosure';
import { useT } from './messages';
import css from './Transcript.module.css';

const ICONS: Record<ToolKind, LucideIcon> = {
  read: FileText,
  edit: FilePenLine,
  shell: SquareTerminal,
  search: Search,
  fetch: Globe,
  agent: Bot,
  other: Wrench,
};

const VERBS = ['Run', 'Read', 'Write', 'Edit', 'Search for'] as const;

/** How many of a sub-agent's calls show at a time. */
const CALLS = 30;

interface Props {
  log: string;
  entry: Call;
  /** Its turn is still at work. */
  isLive: boolean;
}

function lineCounts(patch: string): { added: number; removed: number } {
  const lines = patch.replace(/^--- .*\n\+\+\+ .*$/gm, '');
  return { added: lines.match(/^\+/gm)?.length ?? 0, removed: lines.match(/^-/gm)?.length ?? 0 };
}

export function ToolCard({ log, entry, isLive }: Props): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { id, kind, title, status, input = '', output = '', paths = [] } = entry.call;
  const counts = kind === 'edit' && lineCounts(input);
  const marks = (
    <>
      {counts && counts.added + counts.removed > 0 && <LineCounts {...counts} />}
      {entry.children.length > 0 && (
        <span className="dim figures">{t('calls', { count: entry.children.length })}</span>
      )}
      {status === 'running' && <StatusIcon status={isLive ? 'running' : 'interrupted'} />}
      {status === 'failed' && <Badge tone="bad">{common('status.failed')}</Badge>}
      {status === 'denied' && <Badge tone="warn">{t('denied')}</Badge>}
    </>
  );
  return (
    <Disclosure id={`${log}:${id}`} icon={ICONS[kind]} title={<Title title={title} />} marks={marks}>
      {(input || output || paths.length > 0 || entry.children.length > 0) && (
        <Details log={log} entry={entry} isLive={isLive} />
      )}
    </Disclosure>
  );
}

/** The daemon begins the usual titles with a fixed English verb. */
function Title({ title }: { title: string }): ReactNode {
  const t = useT();
  if (title === 'AskUserQuestion') return t('asks');
  const verb = VERBS.find((it) => title.startsWith(`${it} `));
  if (!verb) return title;
  const rest = title.slice(verb.length + 1);
  // A title that was cut has lost its closing backtick.
  const [, command, leaves] = /^`(.*?)(?:`( outside the sandbox)?)?$/.exec(rest) ?? [];
  return (
    <>
      <span className="dim">{t(leaves ? 'runOutside' : `verb.${verb}`)}</span>{' '}
      {command ? <code>{command}</code> : rest}
    </>
  );
}

function Details({ log, entry, isLive }: Props): ReactNode {
  const t = useT();
  const [shown, setShown] = useState(CALLS);
  const { kind, title, status, input = '', output = '', paths = [] } = entry.call;
  if (kind === 'agent' || entry.children.length > 0) {
    return (
      <div className={css.nested}>
        {input && <Markdown text={input} />}
        <div>
          {entry.children.length > shown && (
            <Button small onClick={() => setShown(shown + CALLS)}>
              {t('earlier')}
            </Button>
          )}
          {entry.children.slice(-shown).map((child) => (
            <div key={child.at}>
              <ToolCard log={log} entry={child} isLive={isLive} />
            </div>
          ))}
        </div>
        {output && <Markdown text={output} />}
      </div>
    );
  }
  // A short title has said it all, and is not cut off even on a phone.
  const isTold = !!(input || output) && title.length < 36 && paths.every((path) => title.includes(path));
  const isPatch = kind === 'edit' && !!input;
  return (
    <div className={css.panel}>
      {paths.length > 0 && !isTold && <p className={css.paths}>{paths.slice(0, 50).join('\n')}</p>}
      {isPatch && <Patch text={input} />}
      {!isPatch && input && (
        <div className={css.input}>
          <Output text={kind === 'shell' ? `$ ${input}` : input} label={t('input')} />
          <CopyButton text={input} />
        </div>
      )}
      {output && !(isPatch && status === 'done') && <Output text={output} label={t('output')} />}
    </div>
  );
}
