// What a person changes of a staged workflow, on top of the stages that its file gives.

import type { StageChoice, StageInfo, Tailoring, Worker } from '../protocol/generated';

export const UNTAILORED: Tailoring = { order: null, without: [], stages: {}, hooks: {}, auto: null };
export const NOBODY: Worker = { agent: null, model: null };
const UNCHANGED: StageChoice = {
  ...NOBODY,
  tier: null,
  gate: null,
  scope: null,
  projects: null,
  lenses: null,
  lanes: {},
};

/** `agent`, `model` and `lanes` stay those of the file, and `choice` has the person's. */
export interface Stage extends StageInfo {
  isOn: boolean;
  choice: StageChoice;
}

export function toggled<T>(all: T[], item: T, isIn: boolean): T[] {
  return [...all.filter((it) => it !== item), ...(isIn ? [item] : [])];
}

/** Every stage of the file, in the chosen order. `projects` are those of the run. */
export function stagesOf(listed: StageInfo[], tailoring: Tailoring, projects: string[]): Stage[] {
  const { order, without } = tailoring;
  const place = ({ id }: StageInfo) => (order?.includes(id) ? order.indexOf(id) : listed.length);
  return listed
    .toSorted((a, b) => place(a) - place(b))
    .map((info) => {
      const choice = tailoring.stages[info.id] ?? UNCHANGED;
      return {
        ...info,
        choice,
        isOn: !without.includes(info.id) && (order?.includes(info.id) ?? true),
        tier: choice.tier ?? info.tier,
        gate: choice.gate ?? info.gate,
        scope: choice.scope ?? info.scope,
        lenses: choice.lenses ?? info.lenses,
        projects: projects.filter((name) => (choice.projects ?? info.projects).includes(name)),
      };
    });
}

export function writes({ tier, lenses }: StageInfo): boolean {
  return tier !== 'read-only' && lenses.length === 0;
}

/** Whether its `projects` decide anything. */
export function usesProjects(stage: StageInfo): boolean {
  return writes(stage) || (stage.scope === 'projects' && stage.lenses.length === 0);
}

export function lanesOf({ lenses, scope, projects }: StageInfo): string[] {
  return lenses.length > 0 ? lenses : scope === 'projects' ? projects : [];
}

export function choose(tailoring: Tailoring, id: string, change: Partial<StageChoice>): Tailoring {
  const choice = { ...(tailoring.stages[id] ?? UNCHANGED), ...change };
  return { ...tailoring, stages: { ...tailoring.stages, [id]: choice } };
}

/** `stages` as they are to be listed and switched. */
export function arranged(tailoring: Tailoring, stages: Stage[]): Tailoring {
  const others = tailoring.without.filter((id) => !stages.some((stage) => stage.id === id));
  const off = stages.filter(({ isOn }) => !isOn).map(({ id }) => id);
  return { ...tailoring, order: stages.map(({ id }) => id), without: [...others, ...off] };
}

/** Lets every stage that writes do so in `project`, or none. */
export function writingIn(tailoring: Tailoring, stages: Stage[], project: string, may: boolean): Tailoring {
  return stages
    .filter(writes)
    .reduce(
      (all, { id, projects }) => choose(all, id, { projects: toggled(projects, project, may) }),
      tailoring,
    );
}

/** Without what the card remembers of stages, projects and lanes that are switched off. */
export function toSend(tailoring: Tailoring, stages: Stage[]): Tailoring {
  if (stages.length === 0) return tailoring;
  const on = stages.filter(({ isOn }) => isOn);
  const choices = on
    .filter(({ id }) => id in tailoring.stages)
    .map((stage): [string, StageChoice] => {
      const { id, choice, projects } = stage;
      const lanes = Object.entries(choice.lanes).filter(([lane]) => lanesOf(stage).includes(lane));
      const own = choice.projects && usesProjects(stage) ? projects : null;
      return [id, { ...choice, projects: own, lanes: Object.fromEntries(lanes) }];
    });
  return {
    ...tailoring,
    order: tailoring.order && on.map(({ id }) => id),
    stages: Object.fromEntries(choices),
  };
}

/** Who works, when each of `layers` overrides those before it. Another agent does not inherit a model. */
export function resolved(...layers: (Worker | undefined)[]): Worker {
  return layers.reduce<Worker>((below, layer) => {
    const isOther = !!layer?.agent && layer.agent !== below.agent;
    return { agent: layer?.agent ?? below.agent, model: layer?.model ?? (isOther ? null : below.model) };
  }, NOBODY);
}
