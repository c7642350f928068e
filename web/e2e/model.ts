// Scripts the model behind the real agent CLIs. The steps are those of crates/testkit/src/model/script.rs.

export type Step =
  | { say: string }
  | { think: string }
  | { read: { path: string } }
  | { write: { path: string; content: string } }
  /** With `leaves_sandbox`, the CLI asks for permission. */
  | { shell: { command: string; leaves_sandbox?: boolean } }
  | { ask: { question: string; options: string[] } }
  | { plan: { step: string } }
  | { mcp: { tool: string; arguments: unknown } }
  | { fail: 'unauthorized' | 'quota' | 'overloaded' | 'context_full' }
  | { limit: string }
  | { tokens: number }
  | 'hang';

export interface ModelRequest {
  agent: string;
  model: string;
  /** The user's text in this turn, with whatever the CLI put around it. */
  prompt: string;
  toolResults: string[];
  /** The whole JSON, with the earlier turns. */
  body: string;
}

export class Model {
  readonly #control: string;

  constructor(url: string) {
    this.#control = `${url}/control`;
  }

  /** Scripts every turn whose prompt holds `trigger`. The script added last wins; with none, it says "Done." */
  async on(trigger: string, steps: Step[]): Promise<void> {
    const response = await fetch(this.#control, { method: 'POST', body: JSON.stringify([trigger, steps]) });
    if (!response.ok) throw new Error(`The model refused its script: ${await response.text()}`);
  }

  /** Oldest first, one for each reply. */
  async requests(): Promise<ModelRequest[]> {
    return (await (await fetch(this.#control)).json()) as ModelRequest[];
  }

  async prompts(): Promise<string[]> {
    return (await this.requests()).map((request) => request.prompt);
  }
}
