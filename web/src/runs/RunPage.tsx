// A run's page: its stages or its race, its steps, its changes and its files, under the actions that it allows.

import { CircleDot, CircleStop, CircleX, Compass, Pause, Play, Rewind, Trash2, Undo2 } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { useCommands } from '../app/commands';
import { ConfinementBadge, VerificationBadge, WorkBadge } from '../gates/labels';
import { useFreshRun } from '../gates/useFreshRun';
import { may, offers } from '../hosts/here';
import { useCommon } from '../i18n/common';
import { issueNamed, kindOf } from '../issues/kind';
import { launchRun } from '../launch/launch';
import type { RunAction, RunView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { useAction } from '../protocol/queries';
import { useOverview, useWorkspace } from '../protocol/watches';
import { hasOverview } from '../record/outlined';
import { Button } from '../ui/Button';
import { Menu, MenuItem } from '../ui/Menu';
import { Page } from '../ui/Page';
import { Empty, Loaded, Loading } from '../ui/States';
import { Badge } from '../ui/Status';
import { OpenInEditor } from '../workspaces/OpenInEditor';
import { abort, canRewindTo, discard, ownWorktrees, pause, resume, rewind, undo } from './control';
import { useT } from './messages';
import css from './Run.module.css';

const Changes = lazy(() => import('../changes/Changes').then((it) => ({ default: it.Changes })));
const Files = lazy(() => import('../changes/Files').then((it) => ({ default: it.Files })));
const ReviewBar = lazy(() => import('../gates/ReviewBar').then((it) => ({ default: it.ReviewBar })));
const Steps = lazy(() => import('./Steps').then((it) => ({ default: it.Steps })));
const Stages = lazy(() => import('../stages/Stages').then((it) => ({ default: it.Stages })));
const RecordView = lazy(() => import('../record/RecordView').then((it) => ({ default: it.RecordView })));
const RaceTab = lazy(() => import('./RaceTab').then((it) => ({ default: it.RaceTab })));

export function RunPage({ run: id, tab }: { run: string; tab?: string }): ReactNode {
  const t = useT();
  const common = useCommon();
  const watch = useFreshRun(id);
  const run = watch.data;
  const summary = useOverview().data?.runs.find((it) => it.id === id);
  const workspace = useWorkspace(summary?.started_in);
  const crumb = workspace
    ? { label: workspace.name, href: `/w/${workspace.id}/runs` }
    : { label: common('runs'), href: '/runs' };
  const plain = run && hasOverview(run) ? 'overview' : 'steps';
  const first = run?.entrants.length ? 'race' : run?.stages.length ? 'stages' : plain;
  const tabs = [
    { label: t(first), href: `/r/${id}` },
    ...(first === 'steps' ? [] : [{ label: t('steps'), href: `/r/${id}/steps` }]),
    { label: common('changes'), href: `/r/${id}/changes`, count: summary?.size.files },
    { label: common('files'), href: `/r/${id}/files` },
  ];
  if (!/^r\d+$/.test(id) || (watch.error instanceof CallError && watch.error.reason === 'not-found')) {
    return (
      <Page title={id} crumbs={[crumb]}>
        <Empty icon={Compass} title={t('noRun', { id })} />
      </Page>
    );
  }
  const badges = run && (
    <>
      {run.status === 'failed' && (
        <Badge tone="bad" icon={CircleX}>
          {common('status.failed')}
        </Badge>
      )}
      {run.status === 'aborted' && <Badge icon={CircleStop}>{common('status.aborted')}</Badge>}
      <span className={`${css.badges} wide-only`}>
        <VerificationBadge verification={run.verification} />
        <ConfinementBadge confinement={run.confinement} />
        <WorkBadge work={run.work} />
      </span>
    </>
  );
  return (
    <Page
      title={run ? run.task.trim().split('\n', 1)[0]?.slice(0, 200) || run.workflow : id}
      crumbs={[crumb]}
      badges={badges}
      tabs={run && tabs}
      actions={run && <Actions key={id} run={run} hasRibbon={!tab && first === 'stages'} />}
    >
      <Loaded from={watch} rows={6}>
        {(run) => (
          <Suspense key={id} fallback={<Loading rows={6} />}>
            {tab === 'changes' ? (
              <>
                <Changes of={id} />
                <ReviewBar run={run} />
              </>
            ) : tab === 'files' ? (
              <Files of={id} />
            ) : !tab && first === 'race' ? (
              <RaceTab run={run} />
            ) : !tab && first === 'stages' ? (
              <Stages run={run} />
            ) : !tab && first === 'overview' ? (
              <RecordView run={run} />
            ) : (
              <Steps run={run} />
            )}
          </Suspense>
        )}
      </Loaded>
    </Page>
  );
}

/** A ribbon has its own Pause and Resume. */
function Actions({ run, hasRibbon }: { run: RunView; hasRibbon: boolean }): ReactNode {
  const t = useT();
  const action = useAction((act: (run: RunView) => Promise<void>) => act(run));
  const offer = (name: RunAction, label: string, icon: typeof Play, act: (run: RunView) => Promise<void>) =>
    offers(run, name) && { label, icon, run: () => action.mutate(act) };
  const stop = offer('abort', t('abortCommand'), CircleStop, abort);
  const hold = offer('pause', t('pauseCommand'), Pause, pause);
  const goOn = offer('resume', t('resumeCommand'), Play, resume);
  const takeBack = offer('undo', t(run.work === 'merged' ? 'undoMerge' : 'undoRemoval'), Undo2, undo);
  const drop = offer('discard', t('discardCommand'), Trash2, discard);
  const goBack = run.steps.some((step) => canRewindTo(run, step)) && {
    label: t(run.stages.length > 0 ? 'rollBackCommand' : 'rewindCommand'),
    icon: Rewind,
    run: () => rewind(run),
  };
  const [kind, named] = [kindOf(run.workflow), issueNamed(run.task)];
  const issue = kind &&
    named &&
    may('full') && {
      label: t(kind === 'epic' ? 'epicCommand' : 'issueCommand', { number: named.number }),
      icon: CircleDot,
      run: () =>
        void launchRun({ folder: run.projects[0]?.repo, workflow: `builtin:${kind}`, task: run.task }),
    };
  useCommands([stop, hold, goOn, takeBack, issue, goBack, drop]);
  const common = useCommon();
  const present = ownWorktrees(run)
    .filter((it) => it.present)
    .map(({ path }) => path);
  // Several worktrees are in one folder.
  const folder = present.length > 1 ? present[0]?.replace(/\/[^/]*$/, '') : present[0];
  return (
    <>
      {folder && <OpenInEditor path={folder} />}
      {stop && (
        <Button icon={CircleStop} onClick={stop.run}>
          {t('abort')}
        </Button>
      )}
      {goOn && !hasRibbon && (
        <Button
          look="primary"
          icon={Play}
          busy={action.isPending && action.variables === resume}
          onClick={goOn.run}
        >
          {t('resume')}
        </Button>
      )}
      {takeBack && (
        <Button icon={Undo2} onClick={takeBack.run}>
          {common('undo')}
        </Button>
      )}
      {(hold || issue || goBack || drop) && (
        <Menu>
          {[hold, issue, goBack, drop].map(
            (it) =>
              it && (
                <MenuItem key={it.label} icon={it.icon} danger={it === drop} onSelect={it.run}>
                  {it.label}
                </MenuItem>
              ),
          )}
        </Menu>
      )}
    </>
  );
}
