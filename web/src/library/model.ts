// What the text of a workflow, a stage or a hook says. It may be half written, so nothing here insists on a shape.

import { isMap, isNode, isSeq } from 'yaml';
import type { HookMoment } from '../protocol/generated';
import { dataOf, parse, plain } from '../settings/document';

export type Keys = Record<string, unknown>;
export type List = 'stages' | 'hooks';

/** A stage or a hook of a workflow. */
export interface Spot {
  list: List;
  index: number;
}

/** Where in a run a hook goes. */
export interface Slot {
  when: HookMoment;
  stage?: string;
}

export interface Item extends Spot {
  id: string;
  /** Those in this file. */
  keys: Keys;
}

export interface Flow {
  keys: Keys;
  stages: Item[];
  hooks: Item[];
}

export function isKeys(value: unknown): value is Keys {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function without(keys: Keys, ...names: string[]): Keys {
  return Object.fromEntries(Object.entries(keys).filter(([name]) => !names.includes(name)));
}

export function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : '';
}

/** As for the daemon, one item stands for a list of one. */
export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null || value === '' ? [] : [value];
}

export function listOf(value: unknown): string[] {
  return itemsOf(value).map(textOf);
}

export function flagOf(value: unknown): boolean {
  return /^(true|yes|on|1)$/i.test(textOf(value).trim());
}

/** Nothing if the text is not YAML, or holds something other than keys. */
export function flowOf(text: string): Flow | undefined {
  const data = dataOf(text);
  const keys = data === null ? {} : data;
  if (!isKeys(keys)) return undefined;
  const items = (list: List) =>
    itemsOf(keys[list]).map((item, index): Item => {
      const own = isKeys(item) ? item : list === 'stages' && textOf(item) ? { stage: item } : {};
      return {
        list,
        index,
        keys: own,
        id: textOf(own.id ?? (list === 'stages' ? textOf(own.stage).replace(/^builtin:/, '') : '')),
      };
    });
  return { keys, stages: items('stages'), hooks: items('hooks') };
}

export function isIn(hook: Item, { when, stage }: Slot): boolean {
  return hook.keys.when === when && (when !== 'after-stage' || textOf(hook.keys.stage) === stage);
}

export function slotsOf(flow: Flow): Slot[] {
  return [
    { when: 'before-run' },
    ...flow.stages.map(({ id }): Slot => ({ when: 'after-stage', stage: id })),
    { when: 'after-run' },
  ];
}

export function isId(text: string): boolean {
  return /^[\p{L}\p{N}_-]{1,64}$/u.test(text);
}

/** `wanted`, or the first of `wanted-2`, `wanted-3` and so on that is not taken in any letter case. */
export function unused(wanted: string, taken: string[]): string {
  const lower = new Set(taken.map((it) => it.toLowerCase()));
  let name = wanted;
  for (let number = 2; lower.has(name.toLowerCase()); number++) name = `${wanted}-${number}`;
  return name;
}

export function idsOf(flow: Flow | undefined): string[] {
  return flow ? [...flow.stages, ...flow.hooks].map(({ id }) => id) : [];
}

/** Gives the stage or hook that a line of the text belongs to. */
export function spotFinder(text: string): (line: number) => Spot | undefined {
  const [{ contents }, source] = [parse(text), plain(text)];
  const lineAt = (offset: number) => source.slice(0, offset).split('\n').length;
  const spans = (['stages', 'hooks'] as const).flatMap((list) => {
    const node = isMap(contents) ? contents.get(list, true) : null;
    return (isSeq(node) ? node.items : []).flatMap((item, index) =>
      isNode(item) && item.range
        ? [{ spot: { list, index }, first: lineAt(item.range[0]), last: lineAt(item.range[1] - 1) }]
        : [],
    );
  });
  return (line) => spans.find(({ first, last }) => first <= line && line <= last)?.spot;
}
