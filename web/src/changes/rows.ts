// Lays all files' diffs out as the rows of one list.

import type { Finding, ProjectChanges } from '../protocol/generated';
import { CONTEXT, type Diff, type Line } from './diff';
import { type Entry, type Group, idOf } from './entries';
import { covers, type Span, spanOf } from './excerpt';
import type { Comment } from './feedback';

/** Lines of the old side, both ends included. */
export type Range = [from: number, to: number];

/** What came of asking for one version of a file's diff. */
export type Fetched = { version: string; whole: boolean } & (
  | { type: 'text'; diff: Diff }
  | { type: 'binary' }
  | { type: 'too_large'; limit: number }
  | { type: 'failed'; error: unknown }
);

/** `owner` is the id of its file or project, and `key` tells it from the owner's other rows. */
export type Row = { owner: string; key: string } & (
  | { type: 'project'; project: ProjectChanges; isNamed: boolean }
  | { type: 'header'; entry: Entry; folded: boolean; diff?: Diff; findings: Finding[] }
  /** It stands in for lines. */
  | { type: 'body'; entry: Entry; fetched?: Fetched }
  | { type: 'gap'; range: Range; heading: string; isLast: boolean }
  /** Unified, `left` is the line. `notes` are the lines that have comments. */
  | { type: 'line'; diff: Diff; left: Line | null; right: Line | null; split: boolean; notes: Span[] }
  /** One that is `loose` is not under its lines, and so quotes them. */
  | { type: 'comment'; comment: Comment; loose: boolean; right: boolean }
  | { type: 'finding'; finding: Finding; loose: boolean; right: boolean }
  /** Heads the comments and findings on a file that does not differ. With comments, it once did. */
  | { type: 'gone'; hasComments: boolean; isNamed: boolean }
);

export interface Look {
  split: boolean;
  fetched: ReadonlyMap<string, Fetched>;
  revealed: ReadonlyMap<string, Range[]>;
  comments: ReadonlyMap<string, Comment[]>;
  findings: ReadonlyMap<string, Finding[]>;
  isFolded: (entry: Entry) => boolean;
}

export interface Layout {
  rows: Row[];
  /** Each owner's first row. */
  starts: Map<string, number>;
}

const NONE: never[] = [];
const laid = new WeakMap<Diff, { inputs: unknown[]; rows: Row[] }>();

function commentRow(comment: Comment, loose: boolean, right = false): Row {
  return {
    type: 'comment',
    owner: idOf(comment.project, comment.path),
    key: comment.id,
    comment,
    loose,
    right,
  };
}

export function findingKey(number: number | string): string {
  return `finding${number}`;
}

function findingRow(owner: string, finding: Finding, loose = true, right = false): Row {
  return { type: 'finding', owner, key: findingKey(finding.number), finding, loose, right };
}

export function lineRows(
  owner: string,
  diff: Diff,
  split: boolean,
  shown: Range[],
  comments: Comment[],
  findings: Finding[] = NONE,
): Row[] {
  const rows: Row[] = [];
  const [notes, under] = [[] as Span[], new Map<number | undefined, Row[]>()];
  const flagged: number[] = [];
  for (const finding of findings) {
    const at = diff.lines.findIndex((line) => line.sign !== '-' && line.new === finding.line);
    if (at >= 0) {
      flagged.push(at);
      notes.push({ first: at, last: at, side: 'new' });
      under.set(at, [...(under.get(at) ?? []), findingRow(owner, finding, false, split)]);
    } else rows.push(findingRow(owner, finding));
  }
  for (const comment of comments) {
    const span = comment.on && !comment.outdated && spanOf(diff, comment.on);
    if (span) {
      const row = commentRow(comment, false, split && comment.on?.to.side === 'new');
      notes.push(span);
      under.set(span.last, [...(under.get(span.last) ?? []), row]);
    } else rows.push(commentRow(comment, true));
  }
  let next = 1;
  const skip = (to: number, heading: string, isLast: boolean) => {
    if (to >= next) rows.push({ type: 'gap', owner, key: `g${next}`, range: [next, to], heading, isLast });
  };
  for (const line of diff.lines) {
    const isShown =
      line.near ||
      shown.some(([from, to]) => from <= line.old && line.old <= to) ||
      flagged.some((at) => Math.abs(at - line.index) <= CONTEXT) ||
      notes.some((span) => covers(span, line));
    if (!isShown) continue;
    skip(line.old - 1, line.heading, false);
    next = line.old + Number(line.sign !== '+');
    if (split && line.sign === '+' && line.pair) continue;
    const left = split && line.sign === '+' ? null : line;
    const right = !split ? null : line.sign === '-' ? line.pair : line;
    const key = line.sign === '+' ? `n${line.new}` : `o${line.old}`;
    rows.push({ type: 'line', owner, key, diff, left, right, split, notes });
    if (under.size === 0) continue;
    for (const index of new Set([left?.index, right?.index])) rows.push(...(under.get(index) ?? NONE));
  }
  const last = diff.lines.at(-1);
  skip(diff.open ? Infinity : last?.sign === ' ' ? last.old : 0, '', true);
  return rows;
}

function bodyRows(entry: Entry, look: Look): Row[] {
  const { id: owner } = entry;
  const [fetched, comments] = [look.fetched.get(owner), look.comments.get(owner) ?? NONE];
  const findings = look.findings.get(owner) ?? NONE;
  if (fetched?.type !== 'text' || fetched.diff.lines.length === 0) {
    const loose = comments.filter((comment) => fetched || !comment.on).map((it) => commentRow(it, true));
    const found = findings.filter(({ line }) => fetched || line === null).map((it) => findingRow(owner, it));
    return [...found, ...loose, { type: 'body', owner, key: 'body', entry, fetched }];
  }
  const shown = look.revealed.get(owner) ?? NONE;
  const inputs = [look.split, shown, findings, ...comments];
  const known = laid.get(fetched.diff);
  if (known?.inputs.length === inputs.length && known.inputs.every((it, at) => it === inputs[at]))
    return known.rows;
  const rows = lineRows(owner, fetched.diff, look.split, shown, comments, findings);
  laid.set(fetched.diff, { inputs, rows });
  return rows;
}

/** `strays` are the ids of files that have comments or findings, and are not listed. */
export function layOut(groups: Group[], strays: string[], look: Look): Layout {
  const { rows, starts }: Layout = { rows: [], starts: new Map() };
  const begin = (row: Row) => starts.set(row.owner, rows.push(row) - 1);
  const isNamed = groups.length > 1;
  for (const owner of strays) {
    const comments = look.comments.get(owner) ?? NONE;
    begin({ type: 'gone', owner, key: 'header', hasComments: comments.length > 0, isNamed });
    for (const finding of look.findings.get(owner) ?? NONE) rows.push(findingRow(owner, finding));
    for (const comment of comments) rows.push(commentRow(comment, true));
  }
  for (const { project, entries } of groups) {
    if (
      isNamed ||
      project.problem ||
      project.left_out.length > 0 ||
      project.file_count > project.files.length
    )
      begin({ type: 'project', owner: idOf(project.project, ''), key: 'header', project, isNamed });
    for (const entry of entries) {
      const [folded, fetched] = [look.isFolded(entry), look.fetched.get(entry.id)];
      const diff = fetched?.type === 'text' ? fetched.diff : undefined;
      const findings = look.findings.get(entry.id) ?? NONE;
      begin({ type: 'header', owner: entry.id, key: 'header', entry, folded, diff, findings });
      if (!folded) for (const row of bodyRows(entry, look)) rows.push(row);
    }
  }
  return { rows, starts };
}

/** -1 if the list no longer has it. */
export function indexOf({ rows, starts }: Layout, { owner, key }: Pick<Row, 'owner' | 'key'>): number {
  for (let at = starts.get(owner) ?? -1; rows[at]?.owner === owner; at++)
    if (rows[at]?.key === key) return at;
  return -1;
}

/** The row itself, or what has taken its place in its file. -1 if the file is gone. */
export function nearest(layout: Layout, row: Row): number {
  const [same, start] = [indexOf(layout, row), layout.starts.get(row.owner) ?? -1];
  if (same >= 0) return same;
  const line = row.type === 'line' ? (row.left ?? row.right) : null;
  if (!line && row.type !== 'gap') return start;
  const isPast = (it: Line | null) =>
    !!it && (row.type === 'gap' ? it.old >= row.range[0] : it.new >= (line?.new ?? 0));
  for (let at = start; layout.rows[at]?.owner === row.owner; at++) {
    const other = layout.rows[at]!;
    if (other.type === 'line' && (isPast(other.left) || isPast(other.right))) return at;
  }
  return start;
}
