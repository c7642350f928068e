// The card that starts a run: what to do, with which workflow and agents, and what that will mean.

import { FolderGit2, Play, Route, ShieldQuestionMark, TriangleAlert, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useComments } from '../changes/comments';
import { AgentPicker, ModelPicker, TierPicker } from '../chat/pickers';
import { usePhrase } from '../gates/phrases';
import { Issue, IssueField } from '../issues/Issue';
import { startIssue } from '../issues/lookup';
import { useT as useIssueT } from '../issues/messages';
import { runToTakeUp } from '../issues/standing';
import { call, newCommand } from '../protocol/client';
import type { RunView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { refresh, useAction } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Field, TextArea } from '../ui/Field';
import { isSubmit } from '../ui/keys';
import { Picker } from '../ui/Menu';
import { Empty, Failure, Loaded } from '../ui/States';
import { Note } from '../ui/Status';
import { newWorkspace } from '../workspaces/actions';
import { withTrust } from '../workspaces/trust';
import { Advice } from './Advice';
import { areMany } from './Arguments';
import { DirtyQuestion } from './DirtyQuestion';
import type { Launch } from './launch';
import css from './Launch.module.css';
import { useT } from './messages';
import './phrases';
import { Preview } from './Preview';
import { Shape } from './Shape';
import { type Site, sitesFor } from './site';
import { usesProjects } from './tailoring';
import { AFRESH, type Card, MERGE, useLaunch, USUAL } from './useLaunch';

interface Props {
  given: Launch;
  close: (run?: RunView) => void;
}

export function LaunchDialog({ given, close }: Props): ReactNode {
  const t = useT();
  const overview = useOverview();
  const sites = overview.data ? sitesFor(given, overview.data.workspaces) : [];
  if (sites[0]) return <Form given={given} close={close} first={sites[0]} sites={sites} />;
  // The card takes this one's place once there is a workspace.
  const choose = (
    <Button look="primary" onClick={() => void newWorkspace('worktree', { stay: true })}>
      {t('chooseRepo')}
    </Button>
  );
  return (
    <Dialog title={t('newRun')} onClose={() => close()}>
      <Loaded from={overview}>
        {() => (
          <Empty icon={FolderGit2} title={t('noWorkspace')} action={choose}>
            {t('noWorkspaceText')}
          </Empty>
        )}
      </Loaded>
    </Dialog>
  );
}

function reposOf({ site, leftOut, issue, request }: Card): string[] {
  if (issue) return [request.folder];
  const repos = site.projects.map(({ repo }) => repo).filter((repo) => !leftOut.includes(repo));
  return repos.length > 0 ? repos : [site.folder];
}

function Form({ given, close, first, sites }: Props & { first: Site; sites: Site[] }): ReactNode {
  const [t, issueT, phrase] = [useT(), useIssueT(), usePhrase()];
  const card = useLaunch(given, first);
  const { request, plan, stages, isStaged, dirty, change, task, typed, issue } = card;
  const earlier = issue?.found.data && !issue.obstacle && runToTakeUp(issue.found.data, issue.kind);
  const workflow = card.workflows.get(card.workflow);
  const [onlyMerges, isMerge] = [given.workflow === MERGE, card.workflow === MERGE];
  const unsettled = isMerge ? null : (plan.data ?? card.untailored.data)?.dirty;

  const start = useAction(
    async () => {
      const whole = { ...request, task: typed.task, dirty: request.dirty ?? dirty };
      try {
        const run = await withTrust(reposOf(card), () =>
          issue ? startIssue(issue, whole) : call('run/start', { ...whole, command: newCommand() }),
        );
        if (!run) return;
        task.forget();
        close(run);
      } catch (error) {
        // The plan then puts the question.
        if (error instanceof CallError && error.reason === 'dirty') await plan.refetch();
        else throw error;
      }
    },
    { inline: true },
  );
  const idle = stages.find(
    (it) => it.isOn && usesProjects(it) && it.choice.projects && it.projects.length === 0,
  );
  const problem =
    stages.length > 0 && !stages.some(({ isOn }) => isOn)
      ? t('noStage')
      : idle && t('noProject', { name: phrase(idle.title) });
  const isReady =
    !!workflow &&
    (!(workflow.needs_task || isStaged) || typed.task !== '') &&
    card.missing.length === 0 &&
    !problem &&
    (!issue || (!!issue.found.data && !issue.obstacle)) &&
    !(unsettled && !dirty);
  const submit = () => isReady && !start.isPending && start.mutate();
  const unsent = useComments(card.site.workspace ?? '').length;
  // Below a long list of stages or options these would be out of sight, so they stand beside the button.
  const isLong = stages.length > 0 || areMany(card.declared);
  // The plan would only say again what is wrong with the issue.
  const isBarred = !!(issue?.found.error ?? issue?.obstacle);
  const obstacle = problem ?? (isLong && !isBarred && phrase((start.error ?? plan.error)?.message ?? ''));
  const remark = obstacle || plan.data?.preview?.warnings.map(phrase).join('\n');

  return (
    <Dialog
      wide
      title={t(isMerge ? 'mergeTitle' : 'newRun')}
      description={isMerge && t('mergeText')}
      onClose={() => close()}
      onSubmit={submit}
      actions={
        <>
          {remark && (
            <p role="alert" tabIndex={0} data-tone={obstacle ? 'bad' : 'warn'} className={css.remark}>
              <TriangleAlert />
              {remark}
            </p>
          )}
          <Button type="submit" look="primary" icon={Play} disabled={!isReady} busy={start.isPending}>
            {earlier ? issueT('goOn', { run: earlier.id }) : t(isMerge ? 'startMerge' : 'start')}
          </Button>
        </>
      }
    >
      <div
        className={css.form}
        onKeyDownCapture={(event) => {
          if (!isSubmit(event)) return;
          event.preventDefault();
          submit();
        }}
      >
        <div className={css.stack}>
          {issue ? (
            <IssueField card={card} />
          ) : (
            <Field
              label={t(isMerge ? 'commitMessage' : isStaged ? 'requirement' : 'task')}
              hint={task.isFromChat && t('fromChat')}
            >
              <TextArea
                autoFocus
                className={css.task}
                placeholder={isMerge ? undefined : t('taskExample')}
                value={task.text}
                onChange={(event) => task.set(event.target.value)}
              />
            </Field>
          )}
          {typed.stray && (
            <Note tone="warn" icon={TriangleAlert}>
              {t('stray', { flag: typed.stray })}
            </Note>
          )}
          {!onlyMerges && (
            <Pickers card={card} sites={given.workspace || !first.workspace || given.proposal ? [] : sites} />
          )}
          {!isMerge && workflow?.description && <p className="dim">{phrase(workflow.description)}</p>}
        </div>
        <Issue card={card} leave={() => close()} />
        <Advice card={card} leave={() => close()} />
        {unsettled && (
          <DirtyQuestion changes={unsettled} value={dirty} onChange={(dirty) => change({ dirty })} />
        )}
        <Shape card={card} />
        {isMerge && unsent > 0 && (
          <Note tone="warn" icon={TriangleAlert}>
            {t('unsent', { count: unsent })}
          </Note>
        )}
        {!problem && !isBarred && (
          <section className={css.stack} aria-label={t('preview')}>
            <h3>{t('preview')}</h3>
            <Outlook card={card} />
            {start.error && start.error.message !== plan.error?.message && <Failure error={start.error} />}
          </section>
        )}
      </div>
    </Dialog>
  );
}

/** `sites` are those to choose from. */
function Pickers({ card, sites }: { card: Card; sites: Site[] }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const { agent, change } = card;
  const usesAgents =
    card.workflow !== MERGE && !card.isRace && (card.story ?? card.plan.data?.preview)?.agents.length !== 0;
  return (
    <div className={css.pickers}>
      {sites.length > 0 && (
        <Picker
          label={t('workspace')}
          icon={FolderGit2}
          value={card.site.workspace ?? ''}
          options={sites.map(({ workspace, name }) => ({ value: workspace ?? '', label: name }))}
          onChange={(id) => {
            const site = sites.find(({ workspace }) => workspace === id);
            // Another repository's workflow of the same name is another workflow.
            if (site)
              change({
                ...AFRESH,
                site,
                workflow: card.issue ? `builtin:${card.issue.kind}` : USUAL,
                leftOut: [],
                repo: null,
                dirty: null,
              });
          }}
        />
      )}
      {card.issue && card.site.projects.length > 1 && (
        <Picker
          label={t('project')}
          value={card.request.folder}
          options={card.site.projects.map(({ repo, name }) => ({ value: repo, label: name }))}
          onChange={(repo) => change({ repo })}
        />
      )}
      <Picker
        label={t('workflow')}
        icon={Workflow}
        value={card.workflow}
        options={[...card.workflows].map(([value, { name, source, description, problem }]) => ({
          value,
          label: name === MERGE ? t('mergeTitle') : name.replace(/^builtin:/, ''),
          detail: [t(`source.${source}`), problem?.split('\n', 1)[0] ?? phrase(description ?? '')]
            .filter(Boolean)
            .join(' · '),
        }))}
        onChange={(workflow) => workflow !== card.workflow && change({ ...AFRESH, workflow })}
      />
      {usesAgents && (
        <>
          <AgentPicker
            offersDefault
            offersAuto
            value={agent}
            onChange={(agent) => change({ agent, model: '' })}
          />
          <ModelPicker agent={agent} value={card.model} onChange={(model) => change({ model })} />
        </>
      )}
      {!card.isStaged && <TierPicker value={card.tier} onChange={(tier) => change({ tier })} />}
    </div>
  );
}

/** The plan, or what it waits for. */
function Outlook({ card }: { card: Card }): ReactNode {
  const t = useT();
  const { listed, missing, plan, request } = card;
  const routed = plan.data?.preview?.route && card.forTask;
  const trust = useAction(async () => {
    await withTrust(reposOf(card), () => call('run/plan', { ...request, task: 'task', dirty: 'omit' }));
    await refresh('run/plan');
  });
  if (listed.error) return <Failure error={listed.error} retry={listed.refetch} />;
  if (missing.length > 0) {
    return <p className="dim">{t('needsArgs', { names: missing.map((it) => it.name).join(', ') })}</p>;
  }
  const review = (
    <Button small busy={trust.isPending} onClick={() => trust.mutate()}>
      {t('trust')}
    </Button>
  );
  return (
    <Loaded from={plan}>
      {({ preview }) =>
        preview?.route && !routed ? (
          <>
            <Note icon={Route}>{t('routedLater')}</Note>
            <Preview plan={{ ...preview, route: null }} />
          </>
        ) : preview && card.issue ? (
          <Preview forIssue plan={card.story ?? preview} />
        ) : preview ? (
          <Preview plan={routed ?? preview} />
        ) : (
          <Note icon={ShieldQuestionMark} action={review}>
            {t('needsTrust')}
          </Note>
        )
      }
    </Loaded>
  );
}
