// The Steps tab: how the run stands, what it asks, its graph, and beside them a step's log.

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { LocateFixed, ScrollText } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { Evidence } from '../gates/Evidence';
import { GateCard } from '../gates/GateCard';
import { LogDialog, showLog } from '../gates/LogDialog';
import { call } from '../protocol/client';
import type { LaneView, RunView } from '../protocol/generated';
import { useAction, useAgentName } from '../protocol/queries';
import { hasOutline } from '../record/outlined';
import { useRoomy } from '../state/preferences';
import { Button } from '../ui/Button';
import { Checkbox } from '../ui/Field';
import { Card, Row, Section, Sheet } from '../ui/Page';
import { Split } from '../ui/Split';
import { StatusIcon } from '../ui/Status';
import { Graph } from './Graph';
import { useT } from './messages';
import css from './Run.module.css';
import { StepLog } from './StepLog';
import { Started, Summary } from './Summary';
import { flatten, type StepNode, treeOf } from './tree';

/** No step has this key. */
const SETUP = 'set-up';

/** What is at work, or else what failed, or else the agent's last words. None while only the set-up has a log. */
function telling(nodes: StepNode[], hasSetup: boolean, isMended: boolean): StepNode | undefined {
  const logged = nodes.filter(({ step }) => step.log);
  const [latest] = logged.toSorted((a, b) => (b.step.started_at ?? 0) - (a.step.started_at ?? 0));
  return (
    logged.find(
      ({ step }) => step.status === 'running' || (step.status === 'waiting' && step.kind !== 'gate'),
    ) ??
    logged.findLast(({ step }) => step.status === 'failed' && !isMended) ??
    logged.findLast(({ step }) => step.kind === 'agent' && step.status === 'done') ??
    latest ??
    (hasSetup ? undefined : nodes.find(({ branches }) => branches.length === 0))
  );
}

function withoutSkipped(nodes: StepNode[]): StepNode[] {
  return nodes.flatMap((node) => {
    const inner = node.branches.map((branch) => ({ ...branch, nodes: withoutSkipped(branch.nodes) }));
    const branches = inner.filter(({ nodes }) => nodes.length > 0);
    const isIdle = node.step.status === 'skipped' || (inner.length > 0 && branches.length === 0);
    return isIdle ? [] : { ...node, branches };
  });
}

export function Steps({ run }: { run: RunView }): ReactNode {
  const t = useT();
  const isRoomy = useRoomy();
  const [pinned, setPinned] = useState<string | null>(null);
  const isLong = hasOutline(run.steps);
  const [showsSkipped, setShowsSkipped] = useState(!isLong);
  const tree = useMemo(() => {
    const whole = treeOf(run.steps);
    return showsSkipped ? whole : withoutSkipped(whole);
  }, [run.steps, showsSkipped]);
  const nodes = useMemo(() => flatten(tree), [tree]);
  // A new log shows on its step. The set-up has no step, so before the first one any change may bring a log.
  const newest = run.steps.flatMap(({ log }) => log ?? []).join() || run.seq;
  const logs = useQuery({
    queryKey: ['run/logs', run.id, newest],
    queryFn: () => call('run/logs', { run: run.id }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const hasSetup = !!logs.data?.some(({ step }) => step === null);

  const followed = isRoomy ? telling(nodes, hasSetup, isLong && run.status === 'done') : undefined;
  const node = pinned === SETUP ? undefined : (nodes.find(({ key }) => key === pinned) ?? followed);
  const key = node?.key ?? SETUP;
  const title = node ? [node.step.id, node.step.lane].filter(Boolean).join(' · ') : t('setup');
  const log = (
    <StepLog key={key} run={run} step={node?.step ?? null} logs={logs} onPin={() => setPinned(key)} />
  );
  const side = isRoomy && (
    <section className={css.side} aria-label={t('logPane')}>
      <header>
        {node && <StatusIcon status={node.step.status} />}
        <h2 className="truncate">{title}</h2>
        <span className="spacer" />
        {pinned && run.ended_at === null && (
          <Button small look="quiet" icon={LocateFixed} onClick={() => setPinned(null)}>
            {t('follow')}
          </Button>
        )}
      </header>
      {log}
    </section>
  );
  const setup = hasSetup && (
    <Button small look="quiet" icon={ScrollText} onClick={() => setPinned(SETUP)}>
      {t('setupLog')}
    </Button>
  );
  const isReviewed = run.gates.some((it) => it.kind === 'approval' && it.run === run.id);
  const isSettled = run.ended_at !== null || run.gates.some(({ kind }) => kind === 'failure');
  const hasEvidence =
    !isReviewed &&
    isSettled &&
    run.projects.some(({ evidence, changes }) => evidence.length > 0 || changes?.file_count);

  return (
    <Split id="run-log" label={t('logPane')} edge="right" sizes={[460, 320, 900]} side={side}>
      <Sheet>
        <div className={css.top}>
          <Summary run={run} hasVerdicts={isReviewed || hasEvidence} />
          {run.gates.map((gate) => (
            <GateCard key={gate.id} gate={gate} origin={gate.run !== run.id} />
          ))}
        </div>
        <Started run={run} />
        {hasEvidence && (
          <Section title={t('evidence')}>
            <Evidence run={run} />
          </Section>
        )}
        {run.delegates.length > 0 && (
          <Section title={t('delegates')} count={run.delegates.length}>
            <Card>
              {run.delegates.map((lane) => (
                <Delegate key={lane.session} lane={lane} />
              ))}
            </Card>
          </Section>
        )}
        <Section
          title={t('steps')}
          action={
            <>
              {isLong && (
                <Checkbox label={t('showSkipped')} checked={showsSkipped} onChange={setShowsSkipped} />
              )}
              {setup}
            </>
          }
        >
          <Graph
            nodes={tree}
            chosen={node?.key ?? null}
            onChoose={setPinned}
            delegating={run.delegates.length > 0}
          />
        </Section>
      </Sheet>
      {!isRoomy && pinned && (
        <LogDialog title={title} onClose={() => setPinned(null)}>
          {log}
        </LogDialog>
      )}
    </Split>
  );
}

function Delegate({ lane: { session, agent, task, status, log } }: { lane: LaneView }): ReactNode {
  const t = useT();
  const agentName = useAgentName();
  const stop = useAction(() => call('session/interrupt', { session }));
  return (
    <Row>
      <StatusIcon status={status} />
      <span className="truncate">{task}</span>
      <span className="dim figures wide-only">{agentName(agent)}</span>
      <span className="spacer" />
      <Button small look="quiet" onClick={() => showLog(log, task)}>
        {t('log')}
      </Button>
      {(status === 'running' || status === 'waiting') && (
        <Button small needs="full" busy={stop.isPending} onClick={() => stop.mutate()}>
          {t('abort')}
        </Button>
      )}
    </Row>
  );
}
