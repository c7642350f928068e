// The small facts of a step or a run that several views show.

import {
  Bot,
  Hand,
  Hourglass,
  Layers,
  ListChecks,
  type LucideIcon,
  SquareTerminal,
  Workflow,
  Zap,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import { useFormat, useSeconds } from '../i18n/format';
import type { StepKind, StepView } from '../protocol/generated';
import { useAgentName } from '../protocol/queries';
import { useT } from './messages';

const ICONS: Record<StepKind, LucideIcon> = {
  agent: Bot,
  run: SquareTerminal,
  check: ListChecks,
  action: Zap,
  gate: Hand,
  wait: Hourglass,
  call: Workflow,
  group: Layers,
};

export function KindIcon({ kind }: { kind: StepKind }): ReactNode {
  const Icon = ICONS[kind];
  return <Icon />;
}

const OWN_TITLES = [
  'project.checks',
  'git.changed',
  'git.merge',
  'race.pick',
  'approval',
  'question',
  'confirmation',
  'next',
] as const;

/** Gives what a step does, in the person's words. A command stays as it is. */
export function useStepTitle(): (step: StepView) => string {
  const t = useT();
  const phrase = usePhrase();
  const agentName = useAgentName();
  return ({ kind, title }) => {
    const own = (kind === 'action' || kind === 'gate') && OWN_TITLES.find((it) => it === title);
    if (own) return t(`title.${own}`);
    if (kind === 'agent') return agentName(title);
    return kind === 'group' ? phrase(title) : title;
  };
}

/** Without `to`, it ticks. */
export function Elapsed({ from, to }: { from: number; to: number | null }): ReactNode {
  const format = useFormat();
  return to === null ? <Ticking from={from} /> : format.duration(to - from);
}

function Ticking({ from }: { from: number }): ReactNode {
  return useFormat().duration(Math.floor((useSeconds() - from) / 1000) * 1000);
}

/** How long its latest attempt took, or has taken. */
export function StepTime({ step: { status, started_at, ended_at } }: { step: StepView }): ReactNode {
  const isLive = status === 'running' || status === 'waiting';
  const hasEnded = (status === 'done' || status === 'failed') && ended_at !== null;
  if (started_at === null || !(isLive || hasEnded)) return null;
  return <Elapsed from={started_at} to={isLive ? null : ended_at} />;
}
