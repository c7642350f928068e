// Small marks of state. Each differs in shape as well as in colour.

import clsx from 'clsx';
import {
  Circle,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  CircleStop,
  CircleX,
  History,
  LoaderCircle,
  type LucideIcon,
} from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { useCommon } from '../i18n/common';
import { useFormat, useMinutes } from '../i18n/format';
import type { RunStatus, StepStatus, TurnStatus } from '../protocol/generated';
import css from './Status.module.css';

export type Tone = 'neutral' | 'accent' | 'good' | 'bad' | 'warn' | 'risk';
export type AnyStatus = RunStatus | StepStatus | TurnStatus;

const MARKS: Record<AnyStatus, [LucideIcon, Tone]> = {
  queued: [CircleDashed, 'neutral'],
  pending: [Circle, 'neutral'],
  running: [LoaderCircle, 'accent'],
  waiting: [CirclePause, 'warn'],
  done: [CircleCheck, 'good'],
  failed: [CircleX, 'bad'],
  aborted: [CircleStop, 'neutral'],
  interrupted: [CircleStop, 'neutral'],
  skipped: [CircleMinus, 'neutral'],
  stale: [History, 'warn'],
};

export function StatusIcon({ status }: { status: AnyStatus }): ReactNode {
  const t = useCommon();
  const [Icon, tone] = MARKS[status];
  return (
    <Icon
      role="img"
      aria-label={t(`status.${status}`)}
      data-tone={tone}
      className={clsx(css.mark, status === 'running' && css.spin)}
    />
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle className={css.spin} />;
}

export function Badge({
  tone = 'neutral',
  icon: Icon,
  className,
  children,
  ...rest
}: ComponentProps<'span'> & { tone?: Tone; icon?: LucideIcon }): ReactNode {
  return (
    <span data-tone={tone} className={clsx(css.badge, className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

/** A message within a page. */
export function Note({
  tone = 'neutral',
  icon: Icon,
  action,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div data-tone={tone} className={css.note} role={tone === 'bad' ? 'alert' : undefined}>
      {Icon && <Icon />}
      <div>{children}</div>
      {action}
    </div>
  );
}

/** How full something is. Without a `tone`, it changes colour as it nears the end. */
export function Gauge({ percent, label, tone }: { percent: number; label: string; tone?: Tone }): ReactNode {
  const value = Math.round(Math.min(Math.max(percent, 0), 100));
  const warning: Tone = value >= 90 ? 'bad' : value >= 70 ? 'warn' : 'accent';
  return (
    <span
      role="meter"
      aria-label={label}
      aria-valuenow={value}
      data-tone={tone ?? warning}
      className={css.gauge}
    >
      <span style={{ width: `${value}%` }} />
    </span>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className={clsx(css.counts, 'figures')}>
      <span data-tone="good">+{added}</span>
      <span data-tone="bad">−{removed}</span>
    </span>
  );
}

export function Ago({ at }: { at: number }): ReactNode {
  const format = useFormat();
  return (
    <time className="dim figures" dateTime={new Date(at).toISOString()} title={format.moment(at)}>
      {format.ago(at, useMinutes())}
    </time>
  );
}
