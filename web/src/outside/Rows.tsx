// Sessions of the person's own terminal as lines of a list, and the few of them that Home shows.

import { Circle, CircleCheck, CirclePause, LoaderCircle, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { visible } from '../code/text';
import { VerificationBadge } from '../gates/labels';
import home from '../home/home.module.css';
import { useCommon } from '../i18n/common';
import { baseName } from '../i18n/format';
import type { Bracket, OutsideSession, OutsideStatus } from '../protocol/generated';
import { useAgentName } from '../protocol/queries';
import { Card, Row, Section } from '../ui/Page';
import { Ago, Badge, type Tone } from '../ui/Status';
import { useT } from './messages';
import css from './Outside.module.css';

const ON_HOME = 3;
const STATUSES = {
  working: [LoaderCircle, 'accent'],
  waiting: [CirclePause, 'warn'],
  idle: [Circle, 'neutral'],
  ended: [CircleCheck, 'neutral'],
} as const;
export const BRACKET_TONES: Record<Bracket, Tone> = {
  FRESH: 'good',
  MODERATE: 'accent',
  DEPLETED: 'warn',
  CRITICAL: 'bad',
};

export const keyOf = ({ agent, id }: OutsideSession): string => `${agent}/${id}`;
const waits = ({ status }: OutsideSession) => status === 'waiting';

export function StatusBadge({ status }: { status: OutsideStatus }): ReactNode {
  const t = useT();
  const [icon, tone] = STATUSES[status];
  return (
    <Badge icon={icon} tone={tone}>
      {t(`status.${status}`)}
    </Badge>
  );
}

/** Those that wait come first, and are never left out. */
export function Rows({
  sessions,
  most = Infinity,
}: {
  sessions: OutsideSession[];
  most?: number;
}): ReactNode {
  const others = sessions.filter((it) => !waits(it)).slice(0, most);
  return (
    <Card>
      {[...sessions.filter(waits), ...others].map((it) => (
        <SessionRow key={keyOf(it)} session={it} />
      ))}
    </Card>
  );
}

function SessionRow({ session }: { session: OutsideSession }): ReactNode {
  const [t, nameOf] = [useT(), useAgentName()];
  const { agent, title, folder, status, notice, context, verification, updated_at } = session;
  const facts = [baseName(folder), notice, nameOf(agent)].flatMap((it) => (it ? [visible(it)] : []));
  return (
    <Row
      href={`/outside?${new URLSearchParams({ session: keyOf(session) })}`}
      className={waits(session) ? css.waiting : undefined}
    >
      <SquareTerminal className="dim wide-only" />
      <span className={css.words}>
        <span className="truncate">{visible(title) || t('untitled')}</span>
        <small className="truncate dim">{facts.join(' · ')}</small>
      </span>
      {context && (
        <Badge className="wide-only" tone={BRACKET_TONES[context.bracket]}>
          {t('contextIs', { bracket: t(`bracket.${context.bracket}`) })}
        </Badge>
      )}
      {verification && (
        <span className="wide-only">
          <VerificationBadge
            verification={verification}
            means={verification === 'stale' ? t('stale') : undefined}
          />
        </span>
      )}
      <StatusBadge status={status} />
      <span className={`${home.when} wide-only`}>
        <Ago at={updated_at} />
      </span>
    </Row>
  );
}

export function Glance({ sessions }: { sessions: OutsideSession[] }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const all = (
    <Link href="/outside" className={home.link}>
      {t('all')}
    </Link>
  );
  return (
    <Section title={common('outside')} action={all}>
      <Rows sessions={sessions} most={ON_HOME} />
    </Section>
  );
}
