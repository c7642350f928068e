// What the forms that cast a spell and make a schedule send.

import { isRequired } from '../launch/Arguments';
import type { WorkflowArg } from '../protocol/generated';

/** Before a name, it asks for a spell in place of a workflow. */
export const SPELL = 'spell:';

interface Filled {
  /** An empty field is left out, so that it has its default. */
  args: Record<string, string>;
  /** The names of those that need a value. */
  missing: string[];
}

export function filled(declared: WorkflowArg[], values: Record<string, string>): Filled {
  return {
    args: Object.fromEntries(declared.flatMap(({ name }) => (values[name] ? [[name, values[name]]] : []))),
    missing: declared.filter((it) => isRequired(it) && !values[it.name]).map(({ name }) => name),
  };
}
