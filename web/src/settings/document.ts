// Reads and changes the text of a YAML file, and leaves the rest of it as its author wrote it.

import { diffArrays } from 'diff';
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Pair,
  parseDocument,
  Scalar,
  visit,
  YAMLMap,
  YAMLSeq,
} from 'yaml';

export type Path = string[];
/** `undefined` takes the key out. */
export type Value = string | boolean | string[] | undefined;

const BOM = '\uFEFF';
/** In lines. It bounds the time that one edit takes. */
const MAX_REWRAPPED = 1000;

/** As a text area holds it. */
export function plain(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

/** Gives plain text the byte-order mark and the line ends of `original`. */
export function like(original: string, text: string): string {
  const mark = original.startsWith(BOM) ? BOM : '';
  return mark + (original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}

/** Numbers stay text, so that a variable such as `007` or `1.10` is never written in another way. */
export function parse(text: string): Document {
  return parseDocument(plain(text), {
    merge: true,
    customTags: (tags) => tags.filter((it) => typeof it === 'string' || !/:(int|float)$/.test(it.tag)),
  });
}

/** What the text holds, or nothing if it is not YAML. */
export function dataOf(text: string): unknown {
  try {
    const document = parse(text);
    return document.errors.length > 0 ? undefined : document.toJS();
  } catch {
    // An alias has no anchor.
    return undefined;
  }
}

/** An agent's id is the same in any letter case. */
function isKey(key: string, path: Path, depth: number): boolean {
  const wanted = path[depth] ?? '';
  return depth === 1 && path[0] === 'agents' ? key.toLowerCase() === wanted.toLowerCase() : key === wanted;
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (parent, _, depth) => Object.entries(parent ?? {}).find(([key]) => isKey(key, path, depth))?.[1],
    data,
  );
}

/** Throws if `text` is not YAML. */
export function edit(text: string, path: Path, value: Value): string {
  return rewrite(text, (document, root) => put(document, root, path, 0, value));
}

/** The text after `change` has been made to its top map. Throws if `text` is not YAML. */
export function rewrite(text: string, change: (document: Document, root: YAMLMap) => void): string {
  const document = parse(text);
  if (document.errors[0]) throw document.errors[0];
  const source = plain(text);
  keepBesideKeys(document, source);
  const write = writer(document, source);
  const before = write(document);
  const root = (document.contents = mapFor(document, document.contents));
  change(document, root);
  if (root.items.length === 0)
    return like(text, commented([document.commentBefore, ...commentsIn(root), document.comment]));
  const after = respaced(write(document), before, source);
  return like(text, rewrapped(after, respaced(before, before, source), source));
}

/** The library would move the comment in `key: # why` to the next line. */
function keepBesideKeys(document: Document, source: string): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isCollection(value) || value.flow || !value.commentBefore) return;
      if (!/^ *: +#/.test(source.slice(key.range?.[1], value.range?.[0]))) return;
      const [first, ...rest] = value.commentBefore.split('\n');
      key.comment = first;
      value.commentBefore = joined(rest);
    },
  });
}

export function put(document: Document, map: YAMLMap, path: Path, depth: number, value: Value): void {
  let pair = map.items.find(({ key }) => isKey(String(isScalar(key) ? key.value : key), path, depth));
  if (!pair && value === undefined) return;
  if (!pair) {
    if (map.items.length === 0) map.flow = false;
    map.items.push((pair = new Pair(new Scalar(path[depth]))));
  }
  if (depth < path.length - 1) {
    const inner = (pair.value = mapFor(document, pair.value));
    put(document, inner, path, depth + 1, value);
    if (inner.items.length > 0 || inner.anchor) return;
  } else if (value !== undefined) {
    pair.value = Array.isArray(value) ? listFor(pair.value, value) : scalarFor(pair.value, value);
    return;
  }
  takeOut(map, pair);
}

/** The node as a map. An alias becomes a copy, so that a change to one agent is not made to another. */
export function mapFor(document: Document, node: unknown): YAMLMap {
  if (isMap(node)) return node;
  const target = isAlias(node) ? node.resolve(document) : null;
  const map = isMap(target) ? (document.createNode(target.toJS(document)) as YAMLMap) : new YAMLMap();
  map.commentBefore = joined(commentsIn(node));
  return map;
}

function scalarFor(old: unknown, value: string | boolean): Scalar {
  const scalar = new Scalar(value);
  scalar.comment = isScalar(old) ? old.comment : joined(commentsIn(old));
  if (isScalar(old)) {
    Object.assign(scalar, { anchor: old.anchor, commentBefore: old.commentBefore });
    if (typeof value === 'string' && old.value) scalar.type = old.type;
  }
  return scalar;
}

function listFor(old: unknown, values: string[]): YAMLSeq {
  const list = isSeq(old)
    ? old
    : Object.assign(new YAMLSeq(), { flow: true, comment: joined(commentsIn(old)) });
  const rest = [...list.items];
  list.items = values.map((value) => {
    const index = rest.findIndex((it) => isScalar(it) && it.value === value);
    return index < 0 ? new Scalar(value) : rest.splice(index, 1)[0];
  });
  list.comment = joined([...rest.flatMap(commentsIn), list.comment]);
  return list;
}

/** Its comments pass to the next key, or to the end of the map. */
function takeOut(map: YAMLMap, pair: Pair): void {
  const index = map.items.indexOf(pair);
  map.items.splice(index, 1);
  const comments = [...commentsIn(pair.key), ...commentsIn(pair.value)];
  const next = map.items[index]?.key;
  if (isNode(next)) {
    next.commentBefore = joined([...comments, next.commentBefore]);
    next.spaceBefore ||= isNode(pair.key) && pair.key.spaceBefore;
  } else map.comment = joined([...comments, map.comment]);
}

export function commentsIn(node: unknown): string[] {
  const comments: (string | null | undefined)[] = [];
  if (isNode(node)) visit(node, { Node: (_, it) => void comments.push(it.commentBefore, it.comment) });
  return comments.filter((it): it is string => !!it);
}

export function joined(comments: (string | null | undefined)[]): string | undefined {
  return comments.filter(Boolean).join('\n') || undefined;
}

function commented(comments: (string | null)[]): string {
  const lines = joined(comments)?.split('\n') ?? [];
  return lines.map((line) => (line ? `#${line.trimEnd()}\n` : '\n')).join('');
}

/** Writes with the indentation of `source`. */
function writer(parsed: Document, source: string): (document: Document) => string {
  const bare = withoutBlocks(parsed, source)
    .replace(/(^| ) *#.*/gm, '')
    .replace(/\n+/g, '\n');
  // Only what is right under a top key tells: the keys of a list's item are deeper by the dash.
  const under = /^[^\s-].*:\n( +)[^\s-]/m.exec(bare) ?? /^[^\s-].*:\n( +)- /m.exec(bare);
  const indent = Math.max(under?.[1]?.length ?? 2, 2);
  const indentSeq = !/^( *)[^\s-].*:\n\1- /m.test(bare);
  return (document) => {
    if (isCollection(document.contents) && document.contents.items.length === 0) return '';
    const tight = document.toString({
      indent,
      indentSeq,
      lineWidth: 0,
      flowCollectionPadding: false,
      doubleQuotedMinMultiLineLength: Infinity,
    });
    const text = /[:-] +\{ \S/.test(source) ? padded(tight) : tight;
    // The library puts a blank line above the last comment.
    const last = `\n\n${commented([document.comment])}`;
    return text.endsWith(last) && !source.includes(last.trimEnd())
      ? text.slice(0, -last.length) + last.slice(1)
      : text;
  };
}

/** A list inside a prompt says nothing of how the file indents its own. */
function withoutBlocks(parsed: Document, source: string): string {
  let [kept, from] = ['', 0];
  visit(parsed, {
    Scalar(_, { type, range }) {
      if (!range || !type?.startsWith('BLOCK')) return;
      kept += `${source.slice(from, range[0])}|\n`;
      from = range[1];
    },
  });
  return kept + source.slice(from);
}

/** Writes `{ a: [b] }`. The library pads both kinds of bracket, or neither. */
function padded(text: string): string {
  const cuts: number[] = [];
  visit(parse(text), {
    Map(_, { flow, items, range }) {
      if (flow && range && items.length > 0 && text[range[0]] === '{' && text[range[0] + 1] !== '\n')
        cuts.push(range[0] + 1, range[1] - 1);
    },
  });
  return [0, ...cuts.sort((a, b) => a - b)].map((from, index) => text.slice(from, cuts[index])).join(' ');
}

/** The library evens out the spaces within a line. Each line that did not change gets its own back. */
function respaced(after: string, before: string, source: string): string {
  const shape = (line: string) => line.replace(/(?<=\S)\s+/g, '');
  const written = new Map<string, string[]>();
  for (const line of source.split('\n')) {
    const same = written.get(shape(line));
    if (same) same.push(line);
    else written.set(shape(line), [line]);
  }
  const unchanged = new Set(before.split('\n'));
  const text = after
    .split('\n')
    .map((line) => (unchanged.has(line) && written.get(shape(line))?.shift()) || line)
    .join('\n');
  return JSON.stringify(dataOf(text)) === JSON.stringify(dataOf(after)) ? text : after;
}

/** The library also joins the lines of folded text and of flow collections. Those that did not change get their breaks back. */
function rewrapped(after: string, before: string, source: string): string {
  const ink = (lines: string[]) => lines.join('').replace(/[\s,]/g, '');
  const parts = diffArrays(before.split('\n'), source.split('\n'), { maxEditLength: MAX_REWRAPPED }) ?? [];
  const text = parts.reduce((text, { removed, value }, index) => {
    const next = parts[index + 1];
    if (!removed || !next?.added || !ink(value) || ink(value) !== ink(next.value)) return text;
    return text.replace(`\n${value.join('\n')}\n`, () => `\n${next.value.join('\n')}\n`);
  }, `\n${after}`);
  const wrapped = text.slice(1);
  return wrapped === after || JSON.stringify(dataOf(wrapped)) === JSON.stringify(dataOf(after))
    ? wrapped
    : after;
}
