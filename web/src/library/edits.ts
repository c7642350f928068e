// The visual editor's changes, each from a file's text to its new text. What a change is not about stays as written.

import {
  Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Pair,
  Scalar,
  visit,
  YAMLMap,
  YAMLSeq,
} from 'yaml';
import { commentsIn, joined, mapFor, plain, put, rewrite, type Value } from '../settings/document';
import {
  flowOf,
  idsOf,
  isIn,
  type Item,
  type Keys,
  type List,
  type Slot,
  type Spot,
  unused,
  without,
} from './model';

type Change = (document: Document, root: YAMLMap) => void;

/** An alias whose anchor has gone, or now comes after it, becomes a copy of what it stood for. */
function change(text: string, act: Change): string {
  return rewrite(text, (document, root) => {
    const meant = new Map<unknown, unknown>();
    visit(document, { Alias: (_, alias) => void meant.set(alias, alias.toJS(document)) });
    act(document, root);
    visit(document, {
      Alias(_, alias) {
        if (alias.resolve(document)) return undefined;
        const { comment, commentBefore } = alias;
        return Object.assign(copyOf(document, meant.get(alias)), { comment, commentBefore });
      },
    });
  });
}

function copyOf(document: Document, value: unknown) {
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, { Seq: (_, list) => void (list.flow = list.items.every(isScalar)) });
  return node;
}

function listIn(document: Document, root: YAMLMap, name: List): YAMLSeq {
  const found: unknown = root.get(name, true);
  const old = isAlias(found) ? copyOf(document, found.toJS(document)) : found;
  const list = isSeq(old) ? old : new YAMLSeq();
  if (isScalar(old) && old.value === null) list.commentBefore = joined(commentsIn(old));
  else if (isNode(old) && old !== list) list.items.push(old);
  if (list !== found) root.set(new Scalar(name), list);
  // The library gives the comment above the first item to the list, but it is to move with the item.
  const [first] = list.items;
  if (isNode(first) && !list.flow) {
    first.commentBefore = joined([list.commentBefore, first.commentBefore]);
    list.commentBefore = undefined;
  }
  return list;
}

/** `- design` becomes `- stage: design`, so that it can take more keys. */
function mapAt(document: Document, root: YAMLMap, { list: name, index }: Spot): YAMLMap {
  const list = listIn(document, root, name);
  const item = list.items[index];
  if (item === undefined) throw new RangeError(`${name} has no item ${index + 1}`);
  if (isMap(item)) return item;
  const isShort = name === 'stages' && isNode(item) && typeof item.toJS(document) === 'string';
  const map = isShort ? new YAMLMap() : mapFor(document, item);
  if (isShort) {
    Object.assign(map, { commentBefore: item.commentBefore, spaceBefore: item.spaceBefore });
    Object.assign(item, { commentBefore: undefined, spaceBefore: false });
    map.items.push(new Pair(new Scalar('stage'), item));
  }
  return (list.items[index] = map);
}

function assign(document: Document, root: YAMLMap, spot: Spot | null, values: Record<string, Value>): void {
  const map = spot ? mapAt(document, root, spot) : root;
  for (const [key, value] of Object.entries(values)) {
    const isNew = !map.has(key);
    put(document, map, [key], 0, value);
    if (isNew && value !== undefined) raise(map, key, spot);
    const node = map.get(key, true);
    if (typeof value !== 'string' || !isScalar(node)) continue;
    // Chosen anew each time: half-typed text may need quotes that the finished text does not.
    node.type = styleFor(value);
    if (node.type !== 'BLOCK_LITERAL') continue;
    map.flow = root.flow = false;
    if (spot) listIn(document, root, spot.list).flow = false;
  }
}

function styleFor(text: string): Scalar.Type | undefined {
  if (!text.includes('\n')) return undefined;
  // A block does not give back every kind of space at its edges.
  return /^\s|\n[ \t]+\n*$/.test(text) ? 'QUOTE_DOUBLE' : 'BLOCK_LITERAL';
}

/** A workflow's new setting goes above its stages, where a reader looks for it, and a hook's stage beside its moment. */
function raise(map: YAMLMap, key: string, spot: Spot | null): void {
  const indexOf = (name: string) => map.items.findIndex((it) => isScalar(it.key) && it.key.value === name);
  const index = key === 'stage' ? indexOf('when') + 1 : spot ? -1 : indexOf('stages');
  if (index > 0) map.items.splice(index, 0, ...map.items.splice(-1));
}

/** Sets keys of a stage or hook or, with no spot, of the file itself. `undefined` takes a key out. */
export function setKeys(text: string, spot: Spot | null, values: Record<string, Value>): string {
  return change(text, (document, root) => assign(document, root, spot, values));
}

function hooksAfter(text: string, stage: Item | undefined): Item[] {
  const hooks = flowOf(text)?.hooks ?? [];
  return stage ? hooks.filter((hook) => isIn(hook, { when: 'after-stage', stage: stage.id })) : [];
}

/** A stage's hooks follow it to its new id. */
export function setId(text: string, spot: Spot, id: string): string {
  const stage = spot.list === 'stages' ? flowOf(text)?.stages[spot.index] : undefined;
  return change(text, (document, root) => {
    assign(document, root, spot, { id: id === stage?.keys.stage ? undefined : id });
    for (const hook of hooksAfter(text, stage)) assign(document, root, hook, { stage: id });
  });
}

function append(text: string, name: List, keys: Keys): string {
  return change(text, (document, root) => {
    const list = listIn(document, root, name);
    const last = list.items.at(-1);
    const isShort = Object.keys(keys).join() === 'stage' && !list.items.some(isMap);
    const node = copyOf(document, isShort ? keys.stage : keys);
    node.spaceBefore = isNode(last) && last.spaceBefore;
    if (!isShort || !last) list.flow = false;
    list.items.push(node);
  });
}

function freeId(text: string, wanted: string): string {
  return unused(wanted.replace(/[^\p{L}\p{N}_-]+/gu, '-'), idsOf(flowOf(text)));
}

/** Adds the library's stage of this name at the end, by reference. */
export function addReference(text: string, name: string): string {
  const id = freeId(text, name);
  return append(text, 'stages', id === name ? { stage: name } : { stage: name, id });
}

export function addStage(text: string, name: string, keys: Keys): string {
  return append(text, 'stages', { id: freeId(text, name), ...keys });
}

/** `keys` may be those of a library's file. */
export function addHook(text: string, name: string, keys: Keys, slot: Slot): string {
  const own = without(keys, 'version', 'id', 'when', 'stage');
  return append(text, 'hooks', { id: freeId(text, name), ...slot, ...own });
}

/** An item's comments move with it, and the blank lines between items stay. */
export function move(text: string, { list: name, index }: Spot, to: number): string {
  return change(text, (document, root) => {
    const { items } = listIn(document, root, name);
    const gaps = items.map((item) => isNode(item) && item.spaceBefore);
    items.splice(to, 0, ...items.splice(index, 1));
    items.forEach((item, at) => isNode(item) && (item.spaceBefore = gaps[at]));
  });
}

/** A stage's hooks pass to the slot before it. Comments above and below an item stay, since they may be about more. */
export function remove(text: string, { list: name, index }: Spot): string {
  const stages = name === 'stages' ? (flowOf(text)?.stages ?? []) : [];
  const [stage, before] = [stages[index], stages[index - 1]];
  const hasTwin = stages.some((it) => it !== stage && it.id === stage?.id);
  return change(text, (document, root) => {
    for (const hook of hasTwin ? [] : hooksAfter(text, stage))
      assign(document, root, hook, { when: before ? 'after-stage' : 'before-run', stage: before?.id });
    const list = listIn(document, root, name);
    const [gone] = list.items.splice(index, 1);
    const next = list.items[index];
    if (!isNode(gone)) return;
    const isBeside = /^[^\n] *#/.test(plain(text).slice((gone.range?.[1] ?? 0) - 1));
    const around = [gone.commentBefore, ...(gone.comment?.split('\n').slice(Number(isBeside)) ?? [])];
    if (isNode(next)) {
      next.commentBefore = joined([...around, next.commentBefore]);
      next.spaceBefore = gone.spaceBefore;
    } else list.comment = joined([...around, list.comment]);
    if (list.items.length > 0) return;
    if (name === 'hooks') put(document, root, [name], 0, undefined);
    else list.flow = true;
  });
}

/** Makes a stage a bare reference to the library's stage of this name. It keeps its id. */
export function refer(text: string, stage: Item, name: string): string {
  const cleared = Object.fromEntries(Object.keys(stage.keys).map((key) => [key, undefined]));
  return change(text, (document, root) => {
    assign(document, root, stage, { stage: name });
    assign(document, root, stage, { ...cleared, stage: name, id: stage.id === name ? undefined : stage.id });
  });
}

/** The text of a new file of the library, from the keys of a workflow or of one of its stages or hooks. */
export function fileOf(keys: Keys): string {
  const isHook = 'when' in keys;
  const own = without(keys, 'version', 'id', ...(isHook ? [] : ['stage']));
  const document = new Document();
  document.contents = copyOf(document, { version: 1, ...own });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** A workflow that states its name gets the new one. Any other text is left alone. */
export function named(text: string, name: string): string {
  return flowOf(text)?.keys.name === undefined ? text : setKeys(text, null, { name });
}
