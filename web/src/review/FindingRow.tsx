// A finding on a run's diff.

import type { ReactNode } from 'react';
import type { Finding } from '../protocol/generated';
import { useRun } from '../protocol/watches';
import { Badge } from '../ui/Status';
import { useChoice } from './choice';
import { FindingCard } from './FindingCard';
import { useT } from './messages';
import css from './Review.module.css';

/** One that is `loose` is not under its line. */
export function FindingRow(props: { run: string; finding: Finding; loose: boolean }): ReactNode {
  const { finding, loose } = props;
  const t = useT();
  const run = useRun(props.run).data;
  const choice = useChoice(run);
  return (
    <div className={css.onDiff}>
      <FindingCard finding={finding} choice={choice}>
        {run?.review?.stale && (
          <Badge tone="warn" title={t('staleText')}>
            {t('stale')}
          </Badge>
        )}
        {loose && finding.line !== null && <span>{t('noLine', { line: finding.line })}</span>}
      </FindingCard>
    </div>
  );
}
