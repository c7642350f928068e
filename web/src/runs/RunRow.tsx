// A run, as a line of a list.

import clsx from 'clsx';
import type { ReactNode } from 'react';
import { ConfinementBadge, VerificationBadge, WorkBadge } from '../gates/labels';
import { baseName } from '../i18n/format';
import type { RunSummary } from '../protocol/generated';
import { useRibbonText } from '../stages/ribbonText';
import { usePhone } from '../state/preferences';
import { Row } from '../ui/Page';
import { Ago, LineCounts, StatusIcon } from '../ui/Status';
import css from './RunRow.module.css';

/** `narrow` is for a pane of 300 pixels. */
export function RunRow({ run, narrow }: { run: RunSummary; narrow?: boolean }): ReactNode {
  const isStacked = usePhone() || narrow;
  const title = run.task || run.workflow;
  const ribbon = useRibbonText()(run.status === 'done' ? null : run.ribbon);
  const repos = run.repos.map(baseName).join(', ');
  const where = ribbon ? [run.id, ribbon, repos] : [run.id, repos, run.step];
  return (
    <Row href={`/r/${run.id}`} className={clsx(css.run, isStacked && css.stacked)}>
      <StatusIcon status={run.status} />
      <span className={clsx(css.task, 'truncate')} title={title}>
        {title}
      </span>
      <span className={css.facts}>
        <span className={clsx(css.where, 'dim truncate')}>{where.filter(Boolean).join(' · ')}</span>
        <WorkBadge work={run.work} />
        <ConfinementBadge confinement={run.confinement} />
        {/* While it works, the label changes with every edit. */}
        {run.status !== 'running' && <VerificationBadge verification={run.verification} />}
        {!isStacked && <span className={css.size}>{run.size.files > 0 && <LineCounts {...run.size} />}</span>}
      </span>
      <Ago at={run.ended_at ?? run.started_at} />
    </Row>
  );
}
