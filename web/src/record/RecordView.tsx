// A long run's overview: where it stands, what it asks, and its record, with the contract first.

import { type ReactNode, useMemo } from 'react';
import { Evidence } from '../gates/Evidence';
import { GateCard } from '../gates/GateCard';
import { usePhrase } from '../gates/phrases';
import type { RunRecord, RunView } from '../protocol/generated';
import { Started, Summary } from '../runs/Summary';
import { useRoomy } from '../state/preferences';
import { Fold } from '../ui/Fold';
import { Card, Section, Sheet } from '../ui/Page';
import { Split } from '../ui/Split';
import { StatusIcon } from '../ui/Status';
import { Decisions } from './Decisions';
import { Files } from './Files';
import { Goal } from './Goal';
import { Groundwork } from './Groundwork';
import { Iteration } from './Iteration';
import { useT } from './messages';
import { Notes } from './Notes';
import { Outline, StepLine } from './Outline';
import { isLive, isSkipped, outlineOf, type Part, presentIn } from './headings';
import './phrases';
import { Plan } from './Plan';
import { Proofs } from './Proofs';
import css from './Record.module.css';
import { Shards } from './Shards';

/** `children` are the buttons of a run that stands in a chat's place, where the inspector has the side. */
export function RecordView({ run, children }: { run: RunView; children?: ReactNode }): ReactNode {
  const t = useT();
  const parts = useMemo(() => outlineOf(run.steps), [run.steps]);
  const isBeside = useRoomy() && !children && parts.length > 0;
  const side = isBeside && (
    <section className={css.side} aria-label={t('outline')}>
      <h2>
        <Position run={run} parts={parts} />
      </h2>
      <Outline parts={parts} />
    </section>
  );
  const isReviewed = run.gates.some((it) => it.kind === 'approval' && it.run === run.id);
  return (
    <Split id="run-outline" label={t('outline')} edge="right" sizes={[320, 260, 560]} side={side}>
      {children && <div className={css.bar}>{children}</div>}
      <Sheet>
        <div className={css.top}>
          <Summary run={run} hasVerdicts={isReviewed} />
          {!isBeside && parts.length > 0 && <Progress run={run} parts={parts} />}
          {run.gates.map((gate) => (
            <GateCard key={gate.id} gate={gate} origin={gate.run !== run.id} />
          ))}
        </div>
        <Started run={run} />
        {run.record?.contract ? (
          // An approval shows it itself.
          !isReviewed && (
            <Section title={t('contract')}>
              <Goal record={run.record} />
            </Section>
          )
        ) : run.ended_at !== null && run.projects.some(({ evidence }) => evidence.length > 0) ? (
          <Evidence run={run} />
        ) : null}
        {run.record && <Chapters run={run} record={run.record} />}
      </Sheet>
    </Split>
  );
}

function Chapters({ run, record }: { run: RunView; record: RunRecord }): ReactNode {
  return (
    <>
      {!record.contract && <Notes run={run} notes={record.notes} />}
      <Decisions record={record} />
      <Plan run={run} record={record} />
      <Shards shards={record.shards} />
      <Proofs record={record} />
      {record.iteration && <Iteration iteration={record.iteration} />}
      {record.contract && <Notes run={run} notes={record.notes} />}
      <Groundwork record={record} />
      <Files run={run} record={record} />
    </>
  );
}

function Position({ run, parts }: { run: RunView; parts: Part[] }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const [present, taken] = [presentIn(parts), parts.filter((it) => !isSkipped(it))];
  if (!present || run.status === 'done') return t('stagesRun', { count: taken.length });
  const values = { number: taken.indexOf(present) + 1, total: taken.length, title: phrase(present.heading) };
  return t('position', values);
}

/** The outline, where there is no room beside the record. What is at work stays in view. */
function Progress({ run, parts }: { run: RunView; parts: Part[] }): ReactNode {
  const atWork = run.steps.filter((it) => isLive(it) && it.log && it.kind !== 'gate');
  return (
    <Card className={css.progress}>
      <Fold row lead={<StatusIcon status={run.status} />} title={<Position run={run} parts={parts} />}>
        <Outline parts={parts} />
      </Fold>
      {atWork.length > 0 && (
        <div className={css.atWork}>
          {atWork.map((step, index) => (
            <StepLine key={index} step={step} />
          ))}
        </div>
      )}
    </Card>
  );
}
