// The flags that a person types before or after a task, as on the command line: `--quick fix the typo`.

import type { WorkflowArg } from '../protocol/generated';

export interface Typed {
  /** The text without its flags. */
  task: string;
  args: Record<string, string>;
  /** A flag before the task that the workflow does not have, or that lacks its value. It stays in the task. */
  stray: string | null;
}

/** A phone turns two hyphens into a dash, and straight quotes into curly ones. */
const FLAG = /^(?:--|[—–])([a-z][\w-]*)(=|\s+|$)/i;
const VALUE = /^(?:"([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’|(?!--)(\S+))(?:\s+|$)/;
const BEFORE_FLAG = /\s+(?=(?:--|[—–])[a-z])/gi;
/** Flags after the task are looked for this far from its end. */
const TAIL = 1000;

const plain = (name: string) => name.replaceAll('_', '-').toLowerCase();

/** Takes flags from the start of the text for as long as the workflow knows them. */
function leading(text: string, declared: WorkflowArg[]): Typed {
  const find = (name: string) =>
    declared.find((it) => it.name === name) ?? declared.find((it) => plain(it.name) === plain(name));
  const args: Record<string, string> = {};
  let task = text;
  for (let flag; (flag = FLAG.exec(task));) {
    const [word, name = '', gap] = flag;
    const [arg, negated] = [find(name), /^no-/i.test(name) ? find(name.slice(3)) : undefined];
    const isSwitch = gap !== '=' && (arg ?? negated)?.kind === 'boolean';
    const value = arg && !isSwitch ? VALUE.exec(task.slice(word.length)) : null;
    const named = arg ?? negated;
    if (!named || !(isSwitch || value)) return { task, args, stray: `--${name}` };
    args[named.name] = value ? value.slice(1).join('') : String(!!arg);
    task = task.slice(word.length + (value?.[0].length ?? 0));
  }
  return { task, args, stray: null };
}

/** A flag in the middle of a sentence is part of the task, as is all that follows a bare `--`. */
export function splitFlags(text: string, declared: WorkflowArg[]): Typed {
  if (declared.length === 0) return { task: text.trim(), args: {}, stray: null };
  const head = leading(text.trim(), declared);
  if (/^--\s/.test(head.task)) return { ...head, task: head.task.slice(2).trim() };
  const end = head.task.slice(-TAIL);
  for (const { index, 0: gap } of end.matchAll(BEFORE_FLAG)) {
    const tail = leading(end.slice(index + gap.length), declared);
    if (tail.task) continue;
    return { ...head, task: head.task.slice(0, index - end.length), args: { ...head.args, ...tail.args } };
  }
  return head;
}

/** How a value would be typed. */
export function flagOf({ name, kind }: WorkflowArg, value: string): string {
  if (kind !== 'boolean') return `--${plain(name)} ${/\s/.test(value) ? `"${value}"` : value}`;
  return `--${value === 'false' ? 'no-' : ''}${plain(name)}`;
}

/** A switch's value, in any spelling that the daemon takes. */
export const isOn = (value: string | null): boolean => /^(true|yes|on|1)$/i.test(value ?? '');
