// An open gate: what it asks, what there is to go by, and the ways to answer.

import {
  ChevronRight,
  KeyRound,
  type LucideIcon,
  MessageCircleQuestionMark,
  ScanEye,
  TriangleAlert,
  Unplug,
} from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId } from 'react';
import { Link } from 'wouter';
import type { GateKind, GateView } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { Loaded } from '../ui/States';
import type { Tone } from '../ui/Status';
import { Decision } from './Decision';
import { Evidence } from './Evidence';
import { frame } from './frame';
import css from './Gate.module.css';
import { useT } from './messages';
import { usePhrase } from './phrases';
import { Prose } from './Prose';
import { Permission, Question, Setback } from './Requests';
import { useFreshRun } from './useFreshRun';

const KINDS: Record<GateKind, [LucideIcon, Tone, (props: { gate: GateView }) => ReactNode]> = {
  approval: [ScanEye, 'accent', Approval],
  question: [MessageCircleQuestionMark, 'accent', Question],
  permission: [KeyRound, 'warn', Permission],
  failure: [TriangleAlert, 'bad', Setback],
  interrupted: [Unplug, 'warn', Setback],
};

/** A title that was cut short may have lost its closing backtick. */
const CODE = /`([^`]+)(?:`|$)/;

/** `origin` adds a line that says, and links to, where the gate is from. */
export function GateCard({ gate, origin }: { gate: GateView; origin?: boolean }): ReactNode {
  const t = useT();
  const phrase = usePhrase();
  const id = useId();
  const [Icon, tone, Body] = KINDS[gate.kind];
  const facts = [t(`kind.${gate.kind}`), gate.step, gate.lane];
  // A permission's detail says it in full. Any other title may be all there is to read.
  const isRepeated = gate.kind === 'permission' && !!gate.detail;
  return (
    <article
      className={css.card}
      aria-labelledby={id}
      onKeyDown={origin ? follow : undefined}
      data-stop
      {...frame(gate)}
    >
      {origin && <Origin gate={gate} />}
      <header className={css.header} data-tone={tone}>
        <span className={css.icon}>
          <Icon />
        </span>
        <div>
          <h3 id={id} className={isRepeated ? css.clamped : undefined}>
            {phrase(gate.title)
              .split(CODE)
              .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
          </h3>
          <small>{facts.filter(Boolean).join(' · ')}</small>
        </div>
      </header>
      <Body key={gate.id} gate={gate} />
    </article>
  );
}

/** Enter on the card itself goes to where the gate is from, unless it is still held from the last answer. */
function follow({ key, repeat, target, currentTarget }: KeyboardEvent): void {
  if (key === 'Enter' && !repeat && target === currentTarget) currentTarget.querySelector('a')?.click();
}

function Origin({ gate }: { gate: GateView }): ReactNode {
  const overview = useOverview().data;
  const run = overview?.runs.find(({ id }) => id === gate.run);
  const chat = overview?.chats.find(({ id }) => id === gate.session);
  const workspace = overview?.workspaces.find(({ id }) => id === (run?.started_in ?? chat?.workspace));
  return (
    <Link className={css.origin} href={gate.run ? `/r/${gate.run}` : `/s/${gate.session}`}>
      <span className="dim figures">{gate.run ?? gate.session}</span>
      <span className="truncate">{run ? run.task || run.workflow : chat?.title}</span>
      <span className="spacer" />
      <span className="dim truncate wide-only">{workspace?.name}</span>
      <ChevronRight className="dim" />
    </Link>
  );
}

function Approval({ gate }: { gate: GateView }): ReactNode {
  const phrase = usePhrase();
  return (
    <Loaded from={useFreshRun(gate.run)}>
      {(run) => (
        <>
          <div className={css.body}>
            {gate.detail && <Prose text={phrase(gate.detail)} />}
            <Evidence run={run} gate={gate} />
          </div>
          <div className={css.footer}>
            <Decision run={run} gate={gate} />
          </div>
        </>
      )}
    </Loaded>
  );
}
