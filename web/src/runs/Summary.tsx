// The head of a run: its task and figures, how it ended, and what can be done about that.

import clsx from 'clsx';
import {
  ArrowRight,
  CircleStop,
  Clock,
  Coins,
  GitBranch,
  GitMerge,
  GitPullRequest,
  Info,
  Trash2,
  TriangleAlert,
  Undo2,
  Workflow,
} from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Verdict, VerificationBadge } from '../gates/labels';
import { usePhrase } from '../gates/phrases';
import { useCommon } from '../i18n/common';
import { useFormat } from '../i18n/format';
import type { RunView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { usePhone } from '../state/preferences';
import { Button, CopyButton } from '../ui/Button';
import { Note, StatusIcon } from '../ui/Status';
import { canRewindTo, control, ownWorktrees } from './control';
import { useT } from './messages';
import css from './Run.module.css';
import { Elapsed } from './StepFacts';

const Children = lazy(async () => ({ default: (await import('./Children')).Children }));

/** The daemon's name for the demo's agent. */
const DEMO = 'demo';
/** The page has a button for this. */
const RESUME_HINT = /\s*The work is kept\. `flowsmith resume [^`]*`[^.]*\./;

/** The page gives a commit by seven digits. */
const LONG_HASH = /\b([\da-f]{7})[\da-f]{5}\b/g;

/** `hasVerdicts` says that the page explains the run's labels further down. */
export function Summary({ run, hasVerdicts }: { run: RunView; hasVerdicts: boolean }): ReactNode {
  const t = useT();
  const common = useCommon();
  const phrase = usePhrase();
  const format = useFormat();
  const isPhone = usePhone();
  const cost = [format.usage(run.usage), run.turns > 0 && t('turns', { count: run.turns })].filter(Boolean);
  const branches = new Set(ownWorktrees(run).map(({ branch }) => branch));
  const bases = new Set(run.projects.flatMap(({ base }) => base ?? []));
  const isLong = run.task.length > 140 || run.task.includes('\n');
  return (
    <section className={css.summary} aria-label={t('summary')}>
      <p className={clsx(css.task, isLong && css.long)} tabIndex={isLong ? 0 : undefined}>
        {run.task || run.workflow}
      </p>
      <ul className={css.facts}>
        <li className={css.status}>
          <span aria-hidden>
            <StatusIcon status={run.status} />
          </span>
          {run.activity ? phrase(run.activity) : common(`status.${run.status}`)}
        </li>
        {isPhone && !hasVerdicts && (
          <li>
            <VerificationBadge verification={run.verification} />
          </li>
        )}
        <li>
          <Workflow />
          {run.workflow} · {run.id}
        </li>
        <li className="figures" title={t('started', { at: format.moment(run.started_at) })}>
          <Clock />
          <Elapsed from={run.started_at} to={run.ended_at} />
        </li>
        {cost.length > 0 && (
          <li className="figures">
            <Coins />
            {cost.join(' · ')}
          </li>
        )}
        <li>
          <GitBranch />
          {branches.size > 0 ? (
            <>
              <code className="truncate">{[...branches].join(', ')}</code>
              <ArrowRight />
              <code>{[...bases].join(', ')}</code>
            </>
          ) : (
            t('inPlace')
          )}
        </li>
      </ul>
      {run.steps.some(({ kind, title }) => kind === 'agent' && title === DEMO) && (
        <Note icon={Info}>{t('demo')}</Note>
      )}
      <Outcome run={run} />
      {!hasVerdicts && <Verdict label={run.confinement} />}
      <Warnings run={run} />
    </section>
  );
}

export function Started({ run }: { run: RunView }): ReactNode {
  return <Suspense>{run.children && <Children ids={run.children} />}</Suspense>;
}

export function Warnings({ run }: { run: RunView }): ReactNode {
  const phrase = usePhrase();
  return run.warnings.map((warning, index) => (
    <Note key={index} tone="warn" icon={TriangleAlert}>
      {phrase(warning)}
    </Note>
  ));
}

/** After an undo, the way back to the approval. */
function MergeAgain({ run }: { run: RunView }): ReactNode {
  const t = useT();
  const again = useAction((step: string) => control(run, { type: 'rewind', step, message: null }));
  const gate = run.steps.findLast(
    (it) => it.kind === 'gate' && it.title === 'approval' && canRewindTo(run, it),
  );
  const isUndone = run.status === 'done' && run.work === 'open' && run.projects.some(({ undone }) => undone);
  if (!isUndone || !gate) return null;
  return (
    <div>
      <Button look="primary" icon={GitMerge} busy={again.isPending} onClick={() => again.mutate(gate.id)}>
        {t('mergeAgain')}
      </Button>
    </div>
  );
}

export function Outcome({ run }: { run: RunView }): ReactNode {
  const t = useT();
  const phrase = usePhrase();
  const hint = run.hint?.replace(RESUME_HINT, '');
  const canResume = run.actions.includes('resume');
  const prefix = (name: string) => run.projects.length > 1 && `${name} · `;
  return (
    <>
      {run.error && (
        <Note tone={run.held_up ? 'warn' : 'bad'} icon={TriangleAlert}>
          <strong>{t(run.held_up ? 'heldUp' : run.status === 'failed' ? 'failed' : 'trouble')}</strong>
          <p className={css.cause} tabIndex={0}>
            {phrase(run.error)}
          </p>
          {hint && <p>{phrase(hint)}</p>}
          {canResume && <p className="dim">{t('kept')}</p>}
        </Note>
      )}
      {run.status === 'aborted' && canResume && !run.error && (
        <Note icon={CircleStop}>
          {t('stopped')} {t('kept')}
        </Note>
      )}
      {run.projects.map(({ name, base, landed, undone, pull_request: address }) =>
        address ? (
          <Note
            key={name}
            tone="accent"
            icon={GitPullRequest}
            action={<CopyButton text={address} label={t('copyAddress')} />}
          >
            <strong>
              {prefix(name)}
              {t('pullRequest', { base: base ?? '' })}
            </strong>{' '}
            {/^https?:\/\//i.test(address) ? (
              <a className={css.address} href={address} target="_blank" rel="noopener noreferrer">
                {address}
              </a>
            ) : (
              address
            )}
          </Note>
        ) : undone ? (
          <Note key={name} icon={Undo2}>
            {prefix(name)}
            {t('undone', { how: phrase(undone.replace(LONG_HASH, '$1')) })}
          </Note>
        ) : (
          landed && (
            <Note
              key={name}
              tone="accent"
              icon={GitMerge}
              action={<CopyButton text={landed} label={t('copyCommit')} />}
            >
              <strong>
                {prefix(name)}
                {t('mergedAs', { base: base ?? '', commit: landed.slice(0, 7) })}
              </strong>
            </Note>
          )
        ),
      )}
      <MergeAgain run={run} />
      {run.work === 'discarded' && <Note icon={Trash2}>{t('wasDiscarded')}</Note>}
      {run.work === 'cleaned' && <Note icon={Trash2}>{t('wasCleaned')}</Note>}
    </>
  );
}
