// A run's flat list of steps, as the tree of groups and lanes that it stands for.

import type { StepView } from '../protocol/generated';

export interface StepNode {
  /** Stays the same for as long as the step keeps its lane. */
  key: string;
  step: StepView;
  /** What runs side by side in a group: its lanes, its parallel steps, or else one chain. None for other steps. */
  branches: Branch[];
}

export interface Branch {
  /** The project or item, for a lane. */
  lane: string | null;
  nodes: StepNode[];
}

export function treeOf(steps: StepView[]): StepNode[] {
  let next = 0;
  function members(parent: StepNode | null): Branch[] {
    const outer = parent?.step;
    const branches: Branch[] = [];
    let ids = new Set<string>();
    for (let step; (step = steps[next]) && step.depth > (outer?.depth ?? -1);) {
      next++;
      const isInLane = step.lane !== null && step.lane !== (outer?.lane ?? null);
      const lane = isInLane ? (step.lane?.slice(outer?.lane ? outer.lane.length + 1 : 0) ?? null) : null;
      let branch = branches.at(-1);
      // Two items can be equal, and then only an id that comes again tells their lanes apart.
      if (!branch || branch.lane !== lane || ids.has(step.id) || (!isInLane && outer && forks(outer))) {
        branches.push((branch = { lane, nodes: [] }));
        ids = new Set();
      }
      ids.add(step.id);
      const key = `${parent?.key ?? ''}/${branches.length - 1}:${step.id}`;
      const node: StepNode = { key, step, branches: [] };
      node.branches = members(node);
      branch.nodes.push(node);
    }
    return branches;
  }
  return members(null).flatMap(({ nodes }) => nodes);
}

/** Whether its own steps run side by side. In a `for_each` that has no lanes yet, they do not. */
function forks({ parallel, for_each }: StepView): boolean {
  return parallel && !for_each;
}

/** Each group comes before what is in it. */
export function flatten(nodes: StepNode[]): StepNode[] {
  return nodes.flatMap((node) => [node, ...node.branches.flatMap((branch) => flatten(branch.nodes))]);
}
