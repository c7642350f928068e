// The script of the stand-in agent, as crates/scripted/src/script.rs reads it.

export type Action =
  | { say: string }
  /** Part of the reply, in a code block. */
  | { json: unknown }
  | { think: string }
  | { write: { path: string; text: string } }
  | { shell: string }
  /** Asks for permission. */
  | { ask: { title: string; then?: Action[]; else?: Action[] } }
  | { pause: number }
  | { flood: { bytes: number; chunk: number } }
  | { cost: number }
  | { context: { used: number; size: number } }
  | { raw: string }
  | { error: { code: number; message: string } }
  | { exit: number }
  | 'hang'
  | 'freeze';

/** The first turn whose `when` is in the prompt plays. */
export interface Turn {
  when?: string;
  once?: boolean;
  do: Action[];
}

export interface Prompt {
  prompt: string;
  cwd: string;
  session: string;
  resumed: boolean;
  pid: number;
}
