// The forms of a workflow, a stage and a hook. A library's stage or hook has the same one as a workflow's.

import { Bot, SquareTerminal } from 'lucide-react';
import { type ReactNode, use, useState } from 'react';
import { AgentPicker, EffortPicker, ModelPicker, TierPicker, useModels } from '../chat/pickers';
import { useCommon } from '../i18n/common';
import type { Grant, HookMoment, Landing, Lens, StageScope, Tier } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import type { Value } from '../settings/document';
import { NOWHERE } from '../status/meters';
import { Input, Segments } from '../ui/Field';
import { Picker } from '../ui/Menu';
import { useEditing } from './editing';
import css from './Editor.module.css';
import { setId, setKeys } from './edits';
import {
  ChoiceKey,
  FlagKey,
  Group,
  Line,
  NamesKey,
  type Subject,
  SubjectContext,
  TextKey,
  TicksKey,
} from './fields';
import { useT } from './messages';
import { type Flow, idsOf, isId, isIn, listOf, type Slot, slotsOf, type Spot, textOf } from './model';

const LENSES: Lens[] = ['correctness', 'security', 'performance', 'conventions'];
const GRANTS: Grant[] = ['read', 'grep', 'edit', 'bash', 'git', 'web', 'mcp'];
const MOMENTS: HookMoment[] = ['before-run', 'after-stage', 'after-run', 'new-workspace'];
const KEYS_OF = { command: ['run', 'needs'], agent: ['prompt', 'tools', 'skills', 'use', 'model'] };

/** `flow` is the workflow that it is part of. */
type Props = Subject & { flow?: Flow };

export function WorkflowForm(subject: Subject): ReactNode {
  const t = useT();
  const tasks = (['required', 'optional'] as const).map((value) => ({ value, label: t(`task.${value}`) }));
  const landings = (['merge', 'pull-request'] as const).map((value) => ({
    value,
    label: t(`landing.${value}`),
  }));
  return (
    <SubjectContext value={subject}>
      <Group title={t('group.about')}>
        <TextKey name="description" label={t('description')} rows="few" />
      </Group>
      <Group title={t('group.run')}>
        <FlagKey name="auto" label={t('auto')} hint={t('autoHint')} />
        <ChoiceKey<string> name="task" label={t('task')} usual="required">
          {(choice) => <Picker label={t('task')} options={tasks} {...choice} />}
        </ChoiceKey>
        <ChoiceKey<Landing> name="landing" label={t('landing')} usual="merge">
          {(choice) => <Picker label={t('landing')} options={landings} {...choice} />}
        </ChoiceKey>
      </Group>
    </SubjectContext>
  );
}

export function StageForm({ flow, ...subject }: Props): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { workspace } = useEditing();
  const keys = { ...subject.base, ...subject.own };
  const isReview = listOf(keys.lenses).length > 0;
  const scopes = (['root', 'projects'] as const).map((value) => ({
    value,
    label: t(`scope.${value}`),
    detail: t(`scope.${value}.about`),
  }));
  return (
    <SubjectContext value={subject}>
      <About flow={flow} />
      <Group title={t('group.work')}>
        <TextKey
          name="prompt"
          label={t('prompt')}
          hint={t('promptHint', { task: '{{ task }}' })}
          rows="many"
        />
        <TextKey name="instructions" label={t('instructions')} hint={t('instructionsHint')} rows="few" />
      </Group>
      <Group title={common('agent')}>
        <Worker hasEffort />
        <ChoiceKey<Tier>
          name="tier"
          label={common('tier')}
          usual={isReview ? 'read-only' : 'workspace-write'}
        >
          {(choice) => <TierPicker {...choice} />}
        </ChoiceKey>
        <Skills />
      </Group>
      <Group title={t('group.run')}>
        <ChoiceKey<StageScope> name="scope" label={t('scope')} usual="root">
          {(choice) => <Picker label={t('scope')} options={scopes} {...choice} />}
        </ChoiceKey>
        <NamesKey
          name="projects"
          label={t('projects')}
          hint={t(keys.scope === 'projects' ? 'projectsLanes' : 'projectsWritten')}
          none={t('allProjects')}
          known={workspace?.projects.map(({ name }) => name)}
        />
        <FlagKey name="gate" label={t('gate')} hint={t('gateHint')} />
        <FlagKey name="checks" label={t('checks')} hint={t('checksHint')} />
      </Group>
      <Group title={t('group.result')}>
        <TextKey
          name="document"
          label={t('document')}
          hint={t('documentHint')}
          placeholder={t('none')}
          mono
        />
        <FlagKey name="contract" label={t('contract')} hint={t('contractHint')} />
        <TicksKey
          name="lenses"
          label={t('lenses')}
          hint={t('lensesHint')}
          options={LENSES.map((value) => ({ value, label: t(`lens.${value}`) }))}
        />
      </Group>
    </SubjectContext>
  );
}

export function HookForm({ flow, ...subject }: Props): ReactNode {
  const t = useT();
  const { apply, readOnly } = useEditing();
  const { spot, own } = subject;
  const kind = 'prompt' in own && !('run' in own) ? 'agent' : 'command';
  // A slip of the hand on the switch must not cost what was written.
  const [earlier, setEarlier] = useState<Record<string, Value>>({});
  const switchTo = (next: typeof kind) => {
    if (next === kind) return;
    const leaving = KEYS_OF[kind].filter((key) => key in own);
    setEarlier(
      Object.fromEntries(
        leaving.map((key) => [key, Array.isArray(own[key]) ? listOf(own[key]) : textOf(own[key])]),
      ),
    );
    const cleared = Object.fromEntries(leaving.map((key) => [key, undefined]));
    apply((text) =>
      setKeys(text, spot, { [next === 'agent' ? 'prompt' : 'run']: '', ...earlier, ...cleared }),
    );
  };
  const kinds = [
    { value: 'command', label: t('command'), icon: SquareTerminal, disabled: readOnly },
    { value: 'agent', label: t('anAgent'), icon: Bot, disabled: readOnly },
  ] as const;
  return (
    <SubjectContext value={subject}>
      <About flow={flow} />
      <Group title={t('group.run')}>
        <Moment flow={flow} />
        <TextKey name="timeout" label={t('timeout')} hint={t('timeoutHint')} />
      </Group>
      <Group title={t('group.work')}>
        <Line name="" label={t('hookKind')}>
          <Segments label={t('hookKind')} value={kind} options={[...kinds]} onChange={switchTo} />
        </Line>
        {kind === 'command' ? (
          <>
            <TextKey
              key="run"
              name="run"
              label={t('command')}
              placeholder="npm run lint"
              rows="few"
              mono
              isNeeded
            />
            <TicksKey
              name="needs"
              label={t('needs')}
              options={(['net', 'git'] as const).map((value) => ({ value, label: t(`need.${value}`) }))}
            />
          </>
        ) : (
          <>
            <TextKey key="prompt" name="prompt" label={t('prompt')} rows="many" isNeeded />
            <TicksKey
              name="tools"
              label={t('tools')}
              hint={t('toolsHint')}
              usual={['read', 'grep']}
              options={GRANTS.map((value) => ({ value, label: t(`tool.${value}`) }))}
            />
            <Skills />
            <Worker />
          </>
        )}
      </Group>
    </SubjectContext>
  );
}

function About({ flow }: { flow?: Flow }): ReactNode {
  const t = useT();
  const { spot } = use(SubjectContext);
  return (
    <Group title={t('group.about')}>
      <TextKey name="title" label={t('title')} />
      {flow && spot && <Id flow={flow} spot={spot} />}
      <TextKey name="description" label={t('description')} rows="few" />
    </Group>
  );
}

/** Only an id that is free reaches the file, so that the hooks of two stages are never mixed. */
function Id({ flow, spot }: { flow: Flow; spot: Spot }): ReactNode {
  const t = useT();
  const { apply, readOnly } = useEditing();
  const [refused, setRefused] = useState<string | null>(null);
  const id = flow[spot.list][spot.index]?.id ?? '';
  const type = (next: string) => {
    const isFree = isId(next) && !idsOf(flow).includes(next);
    setRefused(isFree || next === id ? null : next);
    if (isFree) apply((text) => setId(text, spot, next));
  };
  return (
    <Line name="id" label={t('id')}>
      <Input
        className="mono"
        aria-label={t('id')}
        aria-invalid={refused !== null}
        autoCapitalize="off"
        readOnly={readOnly}
        value={refused ?? id}
        onChange={(event) => type(event.target.value)}
        onBlur={() => setRefused(null)}
      />
      {refused !== null && (
        <small role="alert" className={css.refusal}>
          {t(isId(refused) ? 'idTaken' : 'idRule')}
        </small>
      )}
    </Line>
  );
}

function Moment({ flow }: { flow?: Flow }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { apply, readOnly } = useEditing();
  const { spot, own } = use(SubjectContext);
  const slots: Slot[] = flow ? slotsOf(flow) : MOMENTS.map((when) => ({ when }));
  const hook = spot && flow?.hooks[spot.index];
  const chosen = slots.findIndex((slot) => (hook ? isIn(hook, slot) : slot.when === own.when));
  const options = slots.map(({ when, stage }, index) => ({
    value: String(index),
    label: stage ? common('after', { name: stage }) : common(`when.${when}`),
  }));
  const choose = (value: string) => {
    const { when, stage } = slots[Number(value)] ?? {};
    if (Number(value) !== chosen) apply((text) => setKeys(text, spot, { when, stage }));
  };
  return (
    <>
      <Line
        name="when"
        label={t('when')}
        hint={own.when === 'new-workspace' ? t('newWorkspaceHint') : undefined}
      >
        <Picker
          label={t('when')}
          value={chosen < 0 ? t('notPlaced') : String(chosen)}
          options={options}
          disabled={readOnly}
          onChange={choose}
        />
      </Line>
      {!flow && own.when === 'after-stage' && (
        <TextKey name="stage" label={t('stageId')} placeholder="develop" mono />
      )}
    </>
  );
}

function Worker({ hasEffort }: { hasEffort?: boolean }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { own, base } = use(SubjectContext);
  const keys = { ...base, ...own };
  const [agent, model] = [textOf(keys.use) || null, textOf(keys.model)];
  const efforts = useModels(agent).data?.models.find((it) =>
    model ? it.id === model : it.is_default,
  )?.efforts;
  return (
    <>
      <ChoiceKey<string> name="use" label={common('agent')} usual="" resets={['model', 'effort']}>
        {(choice) => <AgentPicker offersDefault {...choice} />}
      </ChoiceKey>
      <ChoiceKey<string> name="model" label={common('model')} usual="" resets={['effort']}>
        {(choice) => <ModelPicker agent={agent} {...choice} />}
      </ChoiceKey>
      {hasEffort && !!(efforts?.length || textOf(keys.effort)) && (
        <ChoiceKey<string> name="effort" label={t('effort')} usual="">
          {(choice) => <EffortPicker agent={agent} model={model} {...choice} />}
        </ChoiceKey>
      )}
    </>
  );
}

function Skills(): ReactNode {
  const t = useT();
  const folder = useEditing().workspace?.folder ?? NOWHERE.folder;
  const assets = useCall('asset/list', { ...NOWHERE, folder }, { staleTime: 60_000 }).data;
  const known = assets?.filter(({ kind, problem }) => kind === 'skill' && !problem).map(({ name }) => name);
  return <NamesKey name="skills" label={t('skills')} none={t('none')} known={known} />;
}
