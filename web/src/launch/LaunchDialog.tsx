// The dialog that starts a run: what to do, with which workflow and agent, and what that will mean.

import { FolderGit2, Play, ShieldQuestionMark, TriangleAlert, Workflow } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useComments } from '../changes/comments';
import { AgentPicker, ModelPicker, TierPicker } from '../chat/pickers';
import { usePhrase } from '../gates/phrases';
import { call, newCommand } from '../protocol/client';
import type { Dirty, RunView, Tier, WorkflowView, WorkspaceView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { useAction, useCall } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { records } from '../state/records';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Field, TextArea } from '../ui/Field';
import { isSubmit } from '../ui/keys';
import { Picker } from '../ui/Menu';
import { Empty, Failure, Loaded } from '../ui/States';
import { Note } from '../ui/Status';
import { withTrust } from '../workspaces/trust';
import { Arguments } from './Arguments';
import type { Launch } from './launch';
import css from './Launch.module.css';
import { useT } from './messages';
import { type Request, usePlan } from './plan';
import { Preview } from './Preview';

const MERGE = 'builtin:merge';
/** The choice that names no workflow, so that a repository's own `default` runs only when it is picked. */
const USUAL = '';

const drafts = records('task', 1, '');

interface Props {
  given: Launch;
  close: (run?: RunView) => void;
}

export function LaunchDialog({ given, close }: Props): ReactNode {
  const t = useT();
  const overview = useOverview();
  const open = (overview.data?.workspaces ?? []).filter((it) =>
    given.workspace ? it.id === given.workspace : !it.archived,
  );
  const [first] = open;
  if (first) return <Form given={given} close={close} workspaces={[first, ...open.slice(1)]} />;
  return (
    <Dialog title={t('newRun')} onClose={() => close()}>
      <Loaded from={overview}>
        {() => (
          <Empty icon={FolderGit2} title={t('noWorkspace')}>
            {t('noWorkspaceText')}
          </Empty>
        )}
      </Loaded>
    </Dialog>
  );
}

/** The workflows by the value that chooses each, the usual one first. */
function choices(listed: WorkflowView[], canMerge: boolean): Map<string, WorkflowView> {
  const usual = listed.find(({ name, source }) => source !== 'project' && /^(builtin:)?default$/.test(name));
  const others = listed.filter((it) => it !== usual && (canMerge || it.name !== MERGE));
  return new Map([
    ...(usual ? [[USUAL, usual] as const] : []),
    ...others.map((it) => [it.name, it] as const),
  ]);
}

function Form({
  given,
  close,
  workspaces,
}: Props & { workspaces: [WorkspaceView, ...WorkspaceView[]] }): ReactNode {
  const t = useT();
  const phrase = usePhrase();
  const [workspaceId, setWorkspaceId] = useState(workspaces[0].id);
  const workspace = workspaces.find(({ id }) => id === workspaceId) ?? workspaces[0];
  const onlyMerges = given.workflow === MERGE;
  const [task, setTask] = drafts.useRecord(`${given.workspace ?? ''}${onlyMerges ? '.merge' : ''}`);
  useEffect(() => {
    if (given.task) setTask(given.task);
  }, [given.task, setTask]);
  const [wanted, setWanted] = useState(given.workflow ?? USUAL);
  const [values, setValues] = useState<Record<string, string>>({});
  const [agent, setAgent] = useState(given.agent ?? '');
  const [model, setModel] = useState(given.model ?? '');
  const [tier, setTier] = useState<Tier>('workspace-write');
  const [dirty, setDirty] = useState<Dirty | null>(null);

  const listed = useCall('workflow/list', { folder: workspace.folder });
  const workflows = choices(listed.data ?? [], onlyMerges || workspace.actions.includes('merge'));
  const name = workflows.has(wanted) || !listed.data ? wanted : USUAL;
  const workflow = workflows.get(name);
  const isMerge = name === MERGE;
  const args = workflow?.args ?? [];
  const missing = args.filter((it) => it.default === null && it.kind !== 'boolean' && !values[it.name]);
  const request: Request = {
    folder: workspace.folder,
    workspace: workspace.id,
    task: task.trim(),
    workflow: name || null,
    repos: [],
    flags: [],
    args: Object.fromEntries(args.flatMap(({ name }) => (values[name] ? [[name, values[name]]] : []))),
    agent: agent || null,
    model: model || null,
    tier,
    dirty: isMerge ? 'include' : null,
  };
  const plan = usePlan(workflow && missing.length === 0 ? request : null);
  const unsettled = isMerge ? null : plan.data?.dirty;

  const start = useAction(
    async () => {
      const repos = workspace.projects.map(({ repo }) => repo);
      try {
        const run = await withTrust(repos, () =>
          call('run/start', { ...request, dirty: request.dirty ?? dirty, command: newCommand() }),
        );
        if (!run) return;
        setTask(null);
        close(run);
      } catch (error) {
        // The plan then puts the question.
        if (error instanceof CallError && error.reason === 'dirty') await plan.refetch();
        else throw error;
      }
    },
    { inline: true },
  );
  const isReady =
    !!workflow &&
    (!workflow.needs_task || request.task !== '') &&
    missing.length === 0 &&
    !(unsettled && !dirty);
  const submit = () => isReady && !start.isPending && start.mutate();
  const unsent = useComments(workspace.id).length;
  const usesAgents = !isMerge && plan.data?.preview?.agents.length !== 0;

  return (
    <Dialog
      wide
      title={t(isMerge ? 'mergeTitle' : 'newRun')}
      description={isMerge && t('mergeText')}
      onClose={() => close()}
      onSubmit={submit}
      actions={
        <Button type="submit" look="primary" icon={Play} disabled={!isReady} busy={start.isPending}>
          {t(isMerge ? 'startMerge' : 'start')}
        </Button>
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
          <Field label={t(isMerge ? 'commitMessage' : 'task')}>
            <TextArea
              autoFocus
              className={css.task}
              placeholder={isMerge ? undefined : t('taskExample')}
              value={task}
              onChange={(event) => setTask(event.target.value || null)}
            />
          </Field>
          {!onlyMerges && (
            <div className={css.pickers}>
              {!given.workspace && (
                <Picker
                  label={t('workspace')}
                  icon={FolderGit2}
                  value={workspace.id}
                  options={workspaces.map(({ id, name }) => ({ value: id, label: name }))}
                  onChange={(id) => {
                    setWorkspaceId(id);
                    setDirty(null);
                    // Another repository's workflow of the same name is another workflow.
                    setWanted(USUAL);
                  }}
                />
              )}
              <Picker
                label={t('workflow')}
                icon={Workflow}
                value={name}
                options={[...workflows].map(([value, { name, source, description, problem }]) => ({
                  value,
                  label: name === MERGE ? t('mergeTitle') : name.replace(/^builtin:/, ''),
                  detail: [t(`source.${source}`), problem?.split('\n', 1)[0] ?? phrase(description ?? '')]
                    .filter(Boolean)
                    .join(' · '),
                }))}
                onChange={(next) => {
                  setWanted(next);
                  setValues({});
                }}
              />
              {usesAgents && (
                <>
                  <AgentPicker
                    offersDefault
                    value={agent}
                    onChange={(next) => {
                      setAgent(next);
                      setModel('');
                    }}
                  />
                  <ModelPicker agent={agent} value={model} onChange={setModel} />
                </>
              )}
              <TierPicker value={tier} onChange={setTier} />
            </div>
          )}
          {!isMerge && workflow?.description && <p className="dim">{phrase(workflow.description)}</p>}
        </div>
        <Arguments
          args={args}
          values={values}
          onChange={(name, value) => setValues({ ...values, [name]: value })}
        />
        {isMerge && unsent > 0 && (
          <Note tone="warn" icon={TriangleAlert}>
            {t('unsent', { count: unsent })}
          </Note>
        )}
        {unsettled && <DirtyQuestion changes={unsettled} value={dirty} onChange={setDirty} />}
        <section className={css.stack} aria-label={t('preview')}>
          <h3>{t('preview')}</h3>
          {listed.error ? (
            <Failure error={listed.error} retry={listed.refetch} />
          ) : missing.length > 0 ? (
            <p className="dim">{t('needsArgs', { names: missing.map((it) => it.name).join(', ') })}</p>
          ) : (
            <Loaded from={plan}>
              {({ preview }) =>
                preview ? (
                  <Preview plan={preview} />
                ) : (
                  <Note icon={ShieldQuestionMark}>{t('needsTrust')}</Note>
                )
              }
            </Loaded>
          )}
          {start.error && start.error.message !== plan.error?.message && <Failure error={start.error} />}
        </section>
      </div>
    </Dialog>
  );
}

function DirtyQuestion(props: {
  changes: string;
  value: Dirty | null;
  onChange: (value: Dirty) => void;
}): ReactNode {
  const t = useT();
  return (
    <Note tone="warn" icon={TriangleAlert}>
      <strong>{t('dirty')}</strong>
      <p>{usePhrase()(props.changes)}</p>
      <p className="dim">{t('dirtyText')}</p>
      <div className={css.choice} role="radiogroup" aria-label={t('dirty')}>
        {(['include', 'omit'] as const).map((it) => (
          <label key={it}>
            <input
              type="radio"
              name="dirty"
              checked={props.value === it}
              onChange={() => props.onChange(it)}
            />
            {t(it)}
          </label>
        ))}
      </div>
    </Note>
  );
}
