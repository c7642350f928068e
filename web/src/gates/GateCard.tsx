// An open gate: what it asks, what there is to go by, and the ways to answer.

import {
  ChevronRight,
  CirclePause,
  Flag,
  KeyRound,
  Laptop,
  type LucideIcon,
  MessageCircleQuestionMark,
  MessageCircleWarning,
  Play,
  ScanEye,
  Server,
  TriangleAlert,
  Trophy,
  Unplug,
} from 'lucide-react';
import { type ComponentType, type KeyboardEvent, lazy, type ReactNode, Suspense, useId } from 'react';
import { Link } from 'wouter';
import { nameOf } from '../hosts/here';
import type { GateKind, GateView } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { currentHost, useHosts } from '../remote/hosts';
import { useRibbonText } from '../stages/ribbonText';
import { Loaded, Loading } from '../ui/States';
import { Badge, type Tone } from '../ui/Status';
import { Decision } from './Decision';
import { Evidence } from './Evidence';
import { frame } from './frame';
import css from './Gate.module.css';
import { useT } from './messages';
import { usePhrase } from './phrases';
import { Prose, Ticked } from './Prose';
import { useFreshRun } from './useFreshRun';

const StageGate = lazy(async () => ({ default: (await import('../stages/StageGate')).StageGate }));
const ReviewFold = lazy(async () => ({ default: (await import('../stages/ReviewFold')).ReviewFold }));
const Permission = lazy(async () => ({ default: (await import('./Requests')).Permission }));
const Question = lazy(async () => ({ default: (await import('./Question')).Question }));
const Setback = lazy(async () => ({ default: (await import('./Requests')).Setback }));
const Doubt = lazy(async () => ({ default: (await import('./Doubt')).Doubt }));
const Winner = lazy(async () => ({ default: (await import('./Winner')).Winner }));
const Proposal = lazy(async () => ({ default: (await import('../launch/Proposal')).Proposal }));
const Confirmation = lazy(async () => ({ default: (await import('../record/Confirmation')).Confirmation }));
const Decisions = lazy(async () => ({ default: (await import('../record/DecisionsGate')).DecisionsGate }));
const GoalAtGate = lazy(async () => ({ default: (await import('../record/Goal')).GoalAtGate }));

const KINDS: Record<GateKind | 'proposal', [LucideIcon, Tone, ComponentType<{ gate: GateView }>]> = {
  approval: [ScanEye, 'accent', Approval],
  question: [MessageCircleQuestionMark, 'accent', Question],
  permission: [KeyRound, 'warn', Permission],
  failure: [TriangleAlert, 'bad', Setback],
  interrupted: [Unplug, 'warn', Setback],
  stage: [Flag, 'accent', StageGate],
  doubt: [MessageCircleWarning, 'warn', Doubt],
  paused: [CirclePause, 'neutral', Setback],
  race: [Trophy, 'accent', Winner],
  confirmation: [Flag, 'accent', Confirmation],
  decisions: [MessageCircleQuestionMark, 'accent', Decisions],
  proposal: [Play, 'accent', Proposal],
};

/** `origin` adds a line that says, and links to, where the gate is from. */
export function GateCard({ gate, origin }: { gate: GateView; origin?: boolean }): ReactNode {
  const t = useT();
  const phrase = usePhrase();
  const id = useId();
  const kind = gate.proposal ? 'proposal' : gate.kind;
  const [Icon, tone, Body] = KINDS[kind];
  const ribbon = useOverview().data?.runs.find(({ id }) => id === gate.run)?.ribbon;
  const isAtRibbon = origin && (gate.step === null || gate.step === ribbon?.stage);
  const where = useRibbonText()(isAtRibbon ? ribbon : null) ?? gate.step;
  // The id of such a step says less than the gate's title.
  const isTitled =
    ['confirmation', 'decisions', 'question'].includes(kind) && gate.actions.includes('approve');
  const facts = [t(`kind.${kind}`), !isTitled && where, gate.lane];
  // A permission's detail says it in full. Any other title may be all there is to read.
  const isRepeated = kind === 'permission' && !!gate.detail;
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
            <Ticked text={phrase(gate.title)} />
          </h3>
          {/* A stage's title says as much. */}
          {(origin || kind !== 'stage') && <small>{facts.filter(Boolean).join(' · ')}</small>}
        </div>
      </header>
      <Suspense fallback={<Loading rows={2} />}>
        <Body key={gate.id} gate={gate} />
      </Suspense>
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
  const host = useHosts(({ hosts }) => hosts.length > 1 && hosts.find(({ key }) => key === currentHost));
  return (
    <Link className={css.origin} href={gate.run ? `/r/${gate.run}` : `/s/${gate.session}`}>
      <span className="dim figures">{gate.run ?? gate.session}</span>
      <span className="truncate">{run ? run.task || run.workflow : chat?.title}</span>
      <span className="spacer" />
      <span className="dim truncate wide-only">{workspace?.name}</span>
      {host && <Badge icon={host.key ? Server : Laptop}>{nameOf(host)}</Badge>}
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
            {run.record?.contract ? (
              <GoalAtGate record={run.record} detail={gate.detail} />
            ) : (
              gate.detail && <Prose text={phrase(gate.detail)} />
            )}
            <Evidence run={run} gate={gate} />
            {run.review && (
              <Suspense>
                <ReviewFold run={run} review={run.review} />
              </Suspense>
            )}
          </div>
          <div className={css.footer}>
            <Decision run={run} gate={gate} />
          </div>
        </>
      )}
    </Loaded>
  );
}
