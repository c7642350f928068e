// A review's verdict in a gate's card, which unfolds to the whole report.

import { lazy, type ReactNode, Suspense } from 'react';
import { useCommon } from '../i18n/common';
import type { ReviewView, RunView, Verdict } from '../protocol/generated';
import { Fold } from '../ui/Fold';
import { Loading } from '../ui/States';
import { Badge, type Tone } from '../ui/Status';
import { useT } from './messages';

const ReviewReport = lazy(async () => ({ default: (await import('../review/ReviewReport')).ReviewReport }));

const TONES: Record<Verdict, Tone> = { 'can-merge': 'good', 'must-fix': 'bad', incomplete: 'warn' };

export function Report({ run }: { run: RunView }): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <ReviewReport run={run} />
    </Suspense>
  );
}

/** A verdict on files that have changed since is never green. */
export function VerdictBadge({ review: { verdict, stale } }: { review: ReviewView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  return (
    <>
      <Badge tone={stale && verdict === 'can-merge' ? 'neutral' : TONES[verdict]} title={t('review')}>
        {t(`verdict.${verdict}`)}
      </Badge>
      {stale && <Badge tone="warn">{common('status.stale')}</Badge>}
    </>
  );
}

export function ReviewFold({ run, review }: { run: RunView; review: ReviewView }): ReactNode {
  const t = useT();
  const marks = <VerdictBadge review={review} />;
  return (
    <Fold title={t('review')} marks={marks} detail={t('findings', { count: review.findings.length })}>
      <Report run={run} />
    </Fold>
  );
}
