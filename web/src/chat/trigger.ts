// Finds the `/name` or `@path` that a person is typing.

export interface Trigger {
  sign: '/' | '@';
  /** What stands between the sign and the caret. */
  query: string;
  /** The whole word, sign included. */
  start: number;
  end: number;
}

const LONGEST = 200;

/** A slash counts only at the start. An @ counts unless it is inside an address; Chinese needs no space before it. */
export function triggerAt(text: string, caret: number): Trigger | null {
  const before = text.slice(Math.max(caret - LONGEST, 0), caret);
  const word =
    (caret <= LONGEST && /^\/[^\s/]*$/.exec(before)?.[0]) || /(?<![\w.@/-])@\S*$/.exec(before)?.[0];
  if (!word) return null;
  const rest = /^[\w./:-]*/.exec(text.slice(caret, caret + LONGEST))?.[0] ?? '';
  const sign = word.startsWith('/') ? '/' : '@';
  return { sign, query: word.slice(1), start: caret - word.length, end: caret + rest.length };
}

/** The text with `name` in place of the trigger, and where the caret goes. */
export function complete(
  text: string,
  { sign, start, end }: Trigger,
  name: string,
): { text: string; caret: number } {
  const head = `${text.slice(0, start)}${sign}${sign === '@' && /\s/.test(name) ? JSON.stringify(name) : name} `;
  return { text: head + text.slice(end).replace(/^ /, ''), caret: head.length };
}
