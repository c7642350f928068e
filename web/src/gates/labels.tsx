// What the checks prove, how well the sandbox holds, and where the work is. Each differs in word, icon and colour.

import {
  BadgeCheck,
  Brush,
  CircleHelp,
  GitMerge,
  History,
  type LucideIcon,
  OctagonX,
  ShieldHalf,
  ShieldOff,
  Trash2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Confinement, Verification, WorkState } from '../protocol/generated';
import { Badge, type Tone } from '../ui/Status';
import css from './Evidence.module.css';
import { useT } from './messages';

type Label = Verification | Exclude<Confinement, 'confined'>;

const LOOKS: Record<Label, [LucideIcon, Tone]> = {
  verified: [BadgeCheck, 'good'],
  failed: [OctagonX, 'bad'],
  stale: [History, 'warn'],
  unverified: [CircleHelp, 'neutral'],
  unconfined: [ShieldOff, 'risk'],
  'partly-confined': [ShieldHalf, 'risk'],
};

function LabelBadge({ label, means }: { label: Label; means?: string }): ReactNode {
  const t = useT();
  const [icon, tone] = LOOKS[label];
  return (
    <Badge icon={icon} tone={tone} title={means ?? t(`${label}.means`)}>
      {t(label)}
    </Badge>
  );
}

/** `means` replaces the sentence that holds for a run. */
export function VerificationBadge({
  verification,
  means,
}: {
  verification: Verification;
  means?: string;
}): ReactNode {
  return <LabelBadge label={verification} means={means} />;
}

/** Nothing while the sandbox is whole. */
export function ConfinementBadge({ confinement }: { confinement: Confinement }): ReactNode {
  return confinement !== 'confined' && <LabelBadge label={confinement} />;
}

/** A label with the sentence that says what it means. */
export function Verdict({ label, means }: { label: Verification | Confinement; means?: string }): ReactNode {
  const t = useT();
  if (label === 'confined') return null;
  const [Icon, tone] = LOOKS[label];
  return (
    <p className={css.verdict} data-tone={tone}>
      <Icon />
      <span>
        <strong>{t(label)}</strong> {means ?? t(`${label}.means`)}
      </span>
    </p>
  );
}

const WORK_ICONS = { merged: GitMerge, discarded: Trash2, cleaned: Brush };

/** Nothing while the work is open. */
export function WorkBadge({ work }: { work: WorkState }): ReactNode {
  const t = useT();
  if (work === 'open') return null;
  return (
    <Badge icon={WORK_ICONS[work]} tone={work === 'merged' ? 'accent' : 'neutral'}>
      {t(work)}
    </Badge>
  );
}
