// What is chosen on the card, the request that comes of it, and the daemon's plan for that request.

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';
import { kindOf } from '../issues/kind';
import { type Lookup, useLookup } from '../issues/lookup';
import { call } from '../protocol/client';
import type {
  Dirty,
  Landing,
  RunPreview,
  Tailoring,
  Tier,
  WorkflowArg,
  WorkflowView,
} from '../protocol/generated';
import { useCall } from '../protocol/queries';
import { useWorkspace } from '../protocol/watches';
import { hasOutline } from '../record/outlined';
import { isRequired } from './Arguments';
import { useUsualEntrants } from './Entrants';
import { isOn, splitFlags, type Typed } from './flags';
import type { Launch } from './launch';
import { type Plan, type Request, usePlan } from './plan';
import { leftOutBy, type Site } from './site';
import { type Stage, stagesOf, toSend, UNTAILORED } from './tailoring';
import { type Task, useTask } from './task';

export const MERGE = 'builtin:merge';
/** The choice that names no workflow, so that a repository's own `default` runs only when it is picked. */
export const USUAL = '';

export interface Choices {
  site: Site;
  workflow: string;
  args: Record<string, string>;
  /** Repositories. */
  leftOut: string[];
  /** The repository whose issue is meant. */
  repo: string | null;
  agent: string;
  model: string;
  tier: Tier;
  dirty: Dirty | null;
  tailoring: Tailoring;
  landing: Landing | null;
}

/** What belongs to one workflow. */
export const AFRESH = { args: {}, tailoring: UNTAILORED, landing: null } satisfies Partial<Choices>;

export interface Card extends Choices {
  change: (change: Partial<Choices>) => void;
  /** A change that takes the typed flags out of the task's box, because `args` now has them. */
  settle: (change: Partial<Choices>) => void;
  task: Task;
  typed: Typed;
  listed: UseQueryResult<WorkflowView[]>;
  /** By the value that chooses each, the usual one first. */
  workflows: Map<string, WorkflowView>;
  /** The workflow's arguments that are a person's to give. */
  declared: WorkflowArg[];
  /** With a workflow whose task is a GitHub issue. */
  issue?: Lookup;
  /** For an epic, how each of its stories would run. */
  story?: RunPreview | null;
  isRace: boolean;
  /** The argument that lists a race's entrants. */
  entrants?: string;
  isStaged: boolean;
  missing: WorkflowArg[];
  /** As the workflow's file has it, with every stage and hook. */
  untailored: UseQueryResult<Plan>;
  plan: UseQueryResult<Plan>;
  /** The plan for the task as it is typed, which routing and the workflow's advice go by. */
  forTask?: RunPreview | null;
  /** The names of the projects that the run takes. */
  projects: string[];
  stages: Stage[];
  /** But for the task. */
  request: Request;
}

function byValue(listed: WorkflowView[], canMerge: boolean): Map<string, WorkflowView> {
  const usual = listed.find(({ name, source }) => source !== 'project' && /^(builtin:)?default$/.test(name));
  const others = listed.filter((it) => it !== usual && (canMerge || it.name !== MERGE));
  return new Map([
    ...(usual ? [[USUAL, usual] as const] : []),
    ...others.map((it) => [it.name, it] as const),
  ]);
}

/** The value that chooses a workflow, however its name is spelled. */
export function valueOf(workflows: Map<string, WorkflowView>, name: string): string | undefined {
  const spellings = [name, `builtin:${name}`, name.replace(/^builtin:/, '')];
  const usual = spellings.includes(workflows.get(USUAL)?.name ?? '') ? USUAL : undefined;
  return spellings.find((it) => workflows.has(it)) ?? usual;
}

/** Only the file says whether a workflow is a race, and in which of its lists the entrants are. */
function useRaceArgument(workflow: WorkflowView | undefined, folder: string): string | undefined {
  const { name = '', source = 'built-in', args = [] } = workflow ?? {};
  const lists = args.filter(({ kind }) => kind === 'list').map(({ name }) => name);
  const file = useCall(
    'library/read',
    {
      kind: 'workflow',
      source,
      name: name.replace(/^builtin:/, ''),
      folder: source === 'project' ? folder : null,
    },
    { enabled: lists.length > 0, gcTime: 0 },
  );
  const named = /^\uFEFF?race: *["']?([^\s"'#]+)/m.exec(file.data?.text ?? '')?.[1];
  return lists.find((it) => it === named);
}

/** A workspace refuses while it is being set up, and is asked again when that has ended. */
function useWorkflows({ folder, workspace }: Site): UseQueryResult<WorkflowView[]> {
  return useQuery({
    queryKey: ['workflow/list', { folder }, useWorkspace(workspace)?.preparing],
    queryFn: ({ signal }) => call('workflow/list', { folder }, signal),
  });
}

export function useLaunch(given: Launch, first: Site): Card {
  const { proposal } = given;
  const [choices, setChoices] = useState<Choices>({
    site: first,
    workflow: given.workflow ?? proposal?.workflow ?? USUAL,
    args: proposal?.args ?? {},
    leftOut: leftOutBy(proposal, first),
    repo: null,
    agent: given.agent ?? proposal?.agent ?? '',
    model: given.model ?? proposal?.model ?? '',
    tier: proposal?.tier ?? 'workspace-write',
    dirty: null,
    tailoring: proposal?.tailoring ?? UNTAILORED,
    landing: proposal?.landing ?? null,
  });
  const { site, workflow: wanted, leftOut, tailoring } = choices;

  const listed = useWorkflows(site);
  const workflows = byValue(listed.data ?? [], given.workflow === MERGE || site.canMerge);
  const name = listed.data ? (valueOf(workflows, wanted) ?? USUAL) : wanted;
  const workflow = workflows.get(name);
  const kind = workflow?.source === 'built-in' ? kindOf(workflow.name) : undefined;
  // An epic tells its stories whose they are.
  const declared = (workflow?.args ?? []).filter(({ name }) => !(kind && name === 'epic'));
  const entrants = useRaceArgument(workflow, site.folder);
  const isRace = entrants !== undefined;
  const usual = useUsualEntrants(given.agent);
  const isStaged = !!workflow?.stages.length;
  const task = useTask(given, given.workflow === MERGE ? '.merge' : '', isStaged || isRace);
  const typed = splitFlags(task.text, declared);
  const args = { ...(isRace && { [entrants]: usual }), ...choices.args, ...typed.args };
  const missing = declared.filter((it) => isRequired(it) && !args[it.name]);
  const taken = site.projects.filter(({ repo }) => !leftOut.includes(repo));
  const showsInChat = isRace || isStaged || !!proposal;
  const repo = choices.repo ?? taken[0]?.repo ?? site.folder;
  const issue = useLookup(kind, typed.task, repo, isOn(args.research_only ?? null));

  const plain: Request = {
    ...proposal,
    folder: site.folder,
    workspace: site.workspace,
    task: '',
    workflow: name || null,
    repos: site.workspace && leftOut.length === 0 ? [] : taken.map(({ repo }) => repo),
    flags: [],
    args: Object.fromEntries(declared.flatMap(({ name }) => (args[name] ? [[name, args[name]]] : []))),
    agent: choices.agent || null,
    model: choices.model || null,
    // A run's tier would cap those of its stages, which the card shows and sets one by one.
    tier: isStaged ? null : choices.tier,
    dirty: name === MERGE ? 'include' : null,
    tailoring: UNTAILORED,
    // Where no pull request can be opened, a file that asks for one is planned only as a merge.
    landing: choices.landing === 'merge' ? 'merge' : null,
    chat: showsInChat ? (given.chat ?? null) : null,
    env: null,
    // An issue has one run in its repository, whichever workspace that is asked from.
    ...(issue && { folder: repo, workspace: null, repos: [], dirty: 'omit' }),
  };
  const canPlan = !!workflow && missing.length === 0;
  const untailored = usePlan(canPlan ? plain : null);
  const file = untailored.data?.preview;
  const projects = (file?.projects ?? [])
    .filter(({ repo }) => !leftOut.includes(repo))
    .map(({ name }) => name);
  const stages = stagesOf(file?.stages ?? [], tailoring, projects);
  const tailored = { ...plain, tailoring: toSend(tailoring, stages), landing: choices.landing };
  const plan = usePlan(canPlan ? tailored : null);
  const hasTask = canPlan && name !== MERGE && !issue && typed.task !== '';
  const forTask = usePlan(hasTask ? tailored : null, typed.task).data?.preview;
  const asStory: Request = { ...plain, workflow: 'builtin:issue', args: {}, landing: 'merge' };
  const one = usePlan(kind === 'epic' ? asStory : null).data?.preview;
  // The checkout only stands in for the epic's branch.
  const story = one && {
    ...one,
    projects: one.projects.map((it) => ({ ...it, base: null })),
    permissions: [...one.permissions, ...(plan.data?.preview?.permissions ?? [])],
  };
  const request =
    hasOutline(file?.steps ?? []) && !issue ? { ...tailored, chat: given.chat ?? null } : tailored;
  const change = (change: Partial<Choices>) => setChoices((old) => ({ ...old, ...change }));
  return {
    ...choices,
    workflow: name,
    repo,
    args,
    change,
    settle(next) {
      if (Object.keys(typed.args).length > 0) task.set(typed.task);
      change(next);
    },
    ...{
      task,
      typed,
      forTask,
      listed,
      workflows,
      declared,
      issue,
      story,
      isRace,
      entrants,
      isStaged,
      missing,
      untailored,
      plan,
      projects,
      stages,
      request,
    },
  };
}
