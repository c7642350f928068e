// A review's verdict in a gate's card, which unfolds to the whole report.

import { lazy, type ReactNode, Suspense } from 'react';
import { useCommon } from '../i18n/common';
import type { ReviewView, RunView, Verdict } from '../protocol/generated';
import { Loading } from '../ui/States';
import { Badge, type Tone } from '../ui/Status';
import { Fold } from './Fold';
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

export function ReviewFold({ run, review }: { run: RunView; review: ReviewView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const marks = (
    <>
      <Badge tone={TONES[review.verdict]}>{t(`verdict.${review.verdict}`)}</Badge>
      {review.stale && <Badge tone="warn">{common('status.stale')}</Badge>}
    </>
  );
  return (
    <Fold title={t('review')} marks={marks} detail={t('findings', { count: review.findings.length })}>
      <Report run={run} />
    </Fold>
  );
}
