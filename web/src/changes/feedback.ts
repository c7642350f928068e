// What a comment is, and how an agent is told of it.

export type Side = 'old' | 'new';

export interface Spot {
  side: Side;
  line: number;
}

/** The lines that a comment is about. */
export interface Excerpt {
  from: Spot;
  to: Spot;
  /** It has both removed and added lines. */
  mixed: boolean;
  /** How many there are. `quote` may hold only the first of them. */
  count: number;
  /** Each begins with its sign in the diff. */
  quote: string[];
  /** The lines before and after, which tell these from others like them. */
  around: [string | null, string | null];
  /** Some are outside the diff's usual context. */
  far: boolean;
}

export interface Comment {
  id: string;
  project: string;
  path: string;
  /** `null` for the file as a whole. */
  on: Excerpt | null;
  /** Empty until it is first saved. */
  text: string;
  /** Its lines are no longer in the diff. */
  outdated: boolean;
}

function where({ from, to }: Excerpt): string {
  if (from.side !== to.side) return `from ${from.side} line ${from.line} to ${to.side} line ${to.line}`;
  const lines = from.line === to.line ? `line ${to.line}` : `lines ${from.line}-${to.line}`;
  return `${lines} (${to.side} side)`;
}

function quoted({ quote, count }: Excerpt): string {
  const text = quote.join('\n');
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  const rest = count > quote.length ? `\n(and ${count - quote.length} more lines)` : '';
  return `${fence}diff\n${text}\n${fence}${rest}`;
}

/** The message for the agent: the note, then each comment under its place and its lines. */
export function feedbackText(comments: Comment[], note = ''): string {
  const ordered = comments.toSorted(
    (a, b) =>
      a.project.localeCompare(b.project) ||
      a.path.localeCompare(b.path) ||
      (a.on?.from.line ?? 0) - (b.on?.from.line ?? 0),
  );
  const parts = ordered.map(({ project, path, on, text, outdated }) => {
    const name = /[\p{Cc}`]/u.test(path) ? JSON.stringify(path) : `\`${path}\``;
    const place = [`Project ${project}`, `file ${name}`, ...(on ? [where(on)] : [])].join(', ');
    const heading = `${place}${outdated ? ', which has changed since this comment' : ''}:`;
    return [heading, ...(on ? [quoted(on)] : []), text].join('\n');
  });
  const opening = parts.length > 0 ? 'Address these review comments on the changes.' : '';
  return [note.trim(), opening, ...parts].filter(Boolean).join('\n\n');
}
