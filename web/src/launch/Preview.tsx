// What a start would do: its steps, and for each project its base, set-up and checks.

import {
  ChevronRight,
  CircleHelp,
  Eye,
  PencilLine,
  Repeat,
  Route as RouteIcon,
  TriangleAlert,
} from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Verdict } from '../gates/labels';
import { usePhrase } from '../gates/phrases';
import type { Route, RunPreview } from '../protocol/generated';
import { useAgentName } from '../protocol/queries';
import { outlineOf } from '../record/headings';
import { KindIcon, useStepTitle } from '../runs/StepFacts';
import { type StepNode, treeOf } from '../runs/tree';
import { Note } from '../ui/Status';
import css from './Launch.module.css';
import { useT } from './messages';
import { Lacking, Permissions } from './Permissions';
import { unusual } from './permits';
import { writes } from './tailoring';

interface Props {
  plan: RunPreview;
  /** The card lists the stages itself. */
  listsStages?: boolean;
  /** Those of an issue's workflows that make no worktree write no file. */
  forIssue?: boolean;
}

export function Preview({ plan, listsStages, forIssue }: Props): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const outline = outlineOf(plan.steps).filter(({ step }) => step.status !== 'skipped');
  const own = plan.steps.filter(({ kind }) => kind === 'check').map(({ title }) => title);
  // A race has each repository once for every entrant.
  const projects = plan.projects
    .filter(({ repo }, at) => plan.projects.findIndex((it) => it.repo === repo) === at)
    .map((it) => (plan.entrants.length > 0 ? { ...it, name: it.name.replace(/@.*/, '') } : it));
  const hasGoal = plan.steps.some(({ kind, title }) => kind === 'action' && title === 'contract.verify');
  const unchecked =
    own.length > 0 || (forIssue && plan.isolation === 'none')
      ? []
      : projects.filter(({ checks }) => !checks?.length);
  return (
    <>
      {plan.route && <Routed route={plan.route} />}
      <div className={css.plan}>
        {plan.stages.length === 0 && plan.entrants.length === 0 && (
          <div
            className={css.chain}
            role="group"
            aria-label={t('steps')}
            tabIndex={0}
            data-outline={outline.length > 0}
          >
            {outline.map(({ key, heading }, index) => (
              <Fragment key={key}>
                {index > 0 && <ChevronRight className="dim" />}
                <span className={css.chip}>{phrase(heading)}</span>
              </Fragment>
            ))}
            {outline.length > 0 ? (
              <span className="dim">{t('mayBeSkipped')}</span>
            ) : (
              <Chain nodes={treeOf(plan.steps)} />
            )}
          </div>
        )}
        {listsStages && plan.stages.length > 0 && (
          <div className={css.chain} role="group" aria-label={t('stages')} tabIndex={0}>
            <StageChain plan={plan} />
          </div>
        )}
        {listsStages &&
          plan.hooks.map(({ id, title, command }) => (
            <p key={id} className={css.project}>
              <span>
                <span className="dim">{t('hook')}</span> {title}
              </span>
              <code>{command}</code>
            </p>
          ))}
        {projects.map(({ name, base, setup, checks, detected }) => (
          <div key={name} className={css.project}>
            <p>
              <strong>{name}</strong>{' '}
              {base && plan.isolation === 'worktree' && (
                <span className="dim">
                  {t('from')} <code>{base}</code>
                </span>
              )}
            </p>
            <div>
              {setup && (
                <p>
                  <span className="dim">{t('setup')}</span> <code>{setup}</code>
                </p>
              )}
              {[...(checks ?? []), ...own].map((check, index) => (
                <p key={index}>
                  <span className="dim">{t('check')}</span> <code>{check}</code>{' '}
                  {detected && checks?.includes(check) && <span className="dim">({t('detected')})</span>}
                </p>
              ))}
            </div>
          </div>
        ))}
      </div>
      <Permissions steps={unusual(plan.permissions, plan.steps)} />
      <Lacking credentials={plan.credentials} />
      {unchecked.length > 0 && (
        <Note tone="warn" icon={CircleHelp}>
          {unchecked.every(({ checks }) => checks === null)
            ? t('runsNoChecks')
            : t(hasGoal ? 'checkedByGoal' : 'unchecked', {
                names: unchecked.map(({ name }) => name).join(', '),
              })}
        </Note>
      )}
      {plan.isolation === 'none' && !forIssue && <Note icon={TriangleAlert}>{t('editsInPlace')}</Note>}
      <Verdict label={plan.confinement} />
    </>
  );
}

function Routed({ route: { agent, model, effort, reason } }: { route: Route }): ReactNode {
  const [t, nameOf] = [useT(), useAgentName()];
  const who = [agent && nameOf(agent), model, effort].filter(Boolean).join(' · ');
  return (
    <Note tone="accent" icon={RouteIcon}>
      <p>{t('routed', { who })}</p>
      <p className="dim">{reason}</p>
    </Note>
  );
}

function StageChain({ plan: { stages, projects } }: { plan: RunPreview }): ReactNode {
  const phrase = usePhrase();
  return stages.map((stage, index) => (
    <Fragment key={stage.id}>
      {index > 0 && <ChevronRight className="dim" />}
      <span className={css.chip}>
        {writes(stage) ? <PencilLine /> : <Eye />}
        {phrase(stage.title)}
        {writes(stage) && projects.length > 1 && <span className="dim">{stage.projects.join(', ')}</span>}
      </span>
    </Fragment>
  ));
}

function Chain({ nodes }: { nodes: StepNode[] }): ReactNode {
  const titleOf = useStepTitle();
  return nodes.map(({ key, step, branches }, index) => {
    const inner = branches.map(({ nodes }, index) => <Chain key={index} nodes={nodes} />);
    const isMarked = step.repeats || branches.length > 1;
    return (
      <Fragment key={key}>
        {index > 0 && <ChevronRight className="dim" />}
        {branches.length === 0 ? (
          <span className={css.chip} title={titleOf(step)}>
            <KindIcon kind={step.kind} />
            {step.id}
            {step.kind === 'agent' && <span className="dim">{titleOf(step)}</span>}
          </span>
        ) : isMarked ? (
          <span className={css.group} title={titleOf(step)}>
            {inner}
            {step.repeats && <Repeat className="dim" />}
          </span>
        ) : (
          inner
        )}
      </Fragment>
    );
  });
}
