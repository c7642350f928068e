// The card that makes a schedule: what runs, when and within which limits, as the daemon would make it.

import { useQuery } from '@tanstack/react-query';
import { CalendarPlus, FolderGit2, WandSparkles, Workflow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { AgentPicker, ModelPicker } from '../chat/pickers';
import { visible } from '../code/text';
import { usePhrase } from '../gates/phrases';
import { useCommon } from '../i18n/common';
import { baseName } from '../i18n/format';
import { Arguments } from '../launch/Arguments';
import { useT as useLaunchT } from '../launch/messages';
import '../launch/phrases';
import { useSettled } from '../launch/plan';
import { MERGE } from '../launch/useLaunch';
import { call, newCommand } from '../protocol/client';
import type { ScheduleView, WorkflowArg } from '../protocol/generated';
import type { Params } from '../protocol/link';
import { useAction, useCall } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Field, Input, TextArea } from '../ui/Field';
import { Fold } from '../ui/Fold';
import { isSubmit } from '../ui/keys';
import { type Option, Picker } from '../ui/Menu';
import { Failure } from '../ui/States';
import css from './Automations.module.css';
import { type Limit, LIMITS, limitsOf } from './limits';
import { useT } from './messages';
import { Outlook } from './parts';
import { NIGHTLY, timingOf, useNextTimes, When } from './When';
import { filled, SPELL } from './work';

type Request = Omit<Params<'schedule/create'>, 'command' | 'dry_run'>;
type Runnable = Option<string> & { args: WorkflowArg[]; needsTask: boolean };

interface Props {
  folders: string[];
  given: { folder: string; workflow: string };
  close: (isMade?: true) => void;
}

function useRunnables(folder: string): { all: Runnable[]; error: Error | null } {
  const phrase = usePhrase();
  const [spells, workflows] = [useCall('spell/list', { folder }), useCall('workflow/list', { folder })];
  const described = (it: { name: string; description: string | null; problem: string | null }) => ({
    label: visible(it.name.replace(/^builtin:/, '')),
    detail: it.problem?.split('\n', 1)[0] ?? phrase(it.description?.trim() ?? ''),
    disabled: !!it.problem,
  });
  const all = [
    ...(spells.data ?? []).map((it) => ({
      ...described(it),
      ...{ value: SPELL + it.name, icon: WandSparkles, args: it.args, needsTask: false },
    })),
    ...(workflows.data ?? [])
      .filter(({ name }) => name !== MERGE)
      .map((it) => ({
        ...described(it),
        ...{
          value: it.name,
          icon: Workflow,
          args: it.args,
          needsTask: it.needs_task || it.stages.length > 0,
        },
      })),
  ];
  return { all, error: spells.error ?? workflows.error };
}

function useDryRun(request: Request | null) {
  const latest = JSON.stringify(request);
  const settled = useSettled(latest);
  const of = [request?.folder, request?.workflow];
  return useQuery({
    queryKey: ['schedule/create', settled, ...of],
    queryFn: ({ signal }) =>
      call(
        'schedule/create',
        { ...(JSON.parse(settled) as Request), command: newCommand(), dry_run: true },
        signal,
      ),
    enabled: !!request && settled === latest,
    // Another workflow's permissions must not stand in for this one's.
    placeholderData: (last, query) => (String(query?.queryKey.slice(2)) === String(of) ? last : undefined),
    gcTime: 0,
  });
}

function usualOf(name: Limit, schedule: ScheduleView | undefined): string {
  return String(
    (name === 'catch_up' ? schedule && schedule.catch_up_ms / 60_000 : schedule?.budget[name]) ?? '',
  );
}

export function NewSchedule({ folders, given, close }: Props): ReactNode {
  const [t, common, launch] = [useT(), useCommon(), useLaunchT()];
  const [work, setWork] = useState({ ...given, task: '', agent: '', model: '' });
  const [values, setValues] = useState<Record<string, string>>({});
  const [due, setDue] = useState(NIGHTLY);
  const [texts, setTexts] = useState<Partial<Record<Limit, string>>>({});
  const change = (change: Partial<typeof work>) => {
    if ('workflow' in change) setValues({});
    setWork({ ...work, ...change });
  };

  const { folder, workflow, agent, model } = work;
  const runnables = useRunnables(folder);
  const chosen = runnables.all.find(({ value }) => value === workflow);
  const { args, missing } = filled(chosen?.args ?? [], values);
  const { invalid, ...limits } = limitsOf(texts);
  const timing = timingOf(due);
  const next = useNextTimes(timing);
  const task = chosen?.needsTask ? work.task.trim() : '';
  const isWhole = !!chosen && missing.length === 0 && (!chosen.needsTask || task !== '');
  const isReady = isWhole && invalid.length === 0 && timing.text !== '' && !next.error;
  const request = {
    folder,
    workflow,
    task,
    args,
    agent: agent || null,
    model: model || null,
    timing,
    ...limits,
  };
  const dry = useDryRun(isReady ? request : null);
  const create = useAction(
    async (request: Request) => {
      await call('schedule/create', { ...request, command: newCommand(), dry_run: false });
      close(true);
    },
    { inline: true },
  );
  const submit = () => isReady && !create.isPending && create.mutate(request);
  const isAsSent = JSON.stringify(create.variables) === JSON.stringify(request);
  const error = runnables.error ?? (isAsSent ? create.error : null) ?? dry.error;
  const button = (
    <Button type="submit" look="primary" icon={CalendarPlus} disabled={!isReady} busy={create.isPending}>
      {t('create')}
    </Button>
  );
  return (
    <Dialog wide title={t('newSchedule')} onClose={() => close()} onSubmit={submit} actions={button}>
      <div className={css.form} onKeyDown={(event) => isSubmit(event) && (event.preventDefault(), submit())}>
        <div className={css.pickers}>
          <Picker
            label={t('whatRuns')}
            value={workflow || t('chooseWork')}
            options={runnables.all}
            onChange={(next) => next !== workflow && change({ workflow: next })}
          />
          <Picker
            label={common('project')}
            icon={FolderGit2}
            value={folder}
            options={folders.map((value) => ({ value, label: visible(baseName(value)), detail: value }))}
            // Another project's spell of the same name is another spell.
            onChange={(next) => next !== folder && change({ folder: next, workflow: '' })}
          />
          {(chosen?.needsTask || agent || !!dry.data?.preview?.agents.length) && (
            <>
              <AgentPicker offersDefault value={agent} onChange={(agent) => change({ agent, model: '' })} />
              <ModelPicker agent={agent} value={model} onChange={(model) => change({ model })} />
            </>
          )}
        </div>
        {chosen?.detail && <p className="dim">{chosen.detail}</p>}
        {chosen?.needsTask && (
          <Field label={launch('task')}>
            <TextArea
              placeholder={launch('taskExample')}
              value={work.task}
              onChange={(event) => change({ task: event.target.value })}
            />
          </Field>
        )}
        <Arguments
          noFlags
          args={chosen?.args ?? []}
          values={values}
          onChange={(name, value) => setValues({ ...values, [name]: value })}
        />
        <When value={due} next={next} onChange={setDue} />
        <Fold title={t('limits')} detail={t(invalid.length > 0 ? 'noNumber' : 'limitsText')}>
          <div className={css.limits}>
            {LIMITS.map((name) => (
              <Field key={name} label={t(`limit.${name}`)} hint={invalid.includes(name) && t('noNumber')}>
                <Input
                  inputMode="decimal"
                  aria-invalid={invalid.includes(name)}
                  value={texts[name] ?? ''}
                  placeholder={usualOf(name, dry.data)}
                  onChange={(event) => setTexts({ ...texts, [name]: event.target.value })}
                />
              </Field>
            ))}
          </div>
        </Fold>
        {dry.data && <Outlook preview={dry.data.preview} warnings={dry.data.warnings} />}
        {error && <Failure error={error} />}
      </div>
    </Dialog>
  );
}
