// A session in the person's own terminal: its events go into the real hook. A command in one is only ever text.

import { join } from 'node:path';
import type { World } from './world';

export type Event = [name: string, fields?: Record<string, unknown>];

export const prompt = (text: string): Event => ['UserPromptSubmit', { prompt: text }];
export const asks = (command: string): Event => [
  'PreToolUse',
  { tool_name: 'Bash', tool_input: { command } },
];
export const used = (tool: string, path: string): Event => [
  'PostToolUse',
  { tool_name: tool, tool_input: { file_path: path } },
];
export const waits = (message: string): Event => [
  'Notification',
  { message, notification_type: 'permission_prompt' },
];

/** Where Claude Code keeps that session's transcript. */
export const transcriptOf = (world: World, id: string): string =>
  join(world.env.CLAUDE_CONFIG_DIR ?? join(world.env.HOME, '.claude'), 'projects', 'own', `${id}.jsonl`);

export async function happen(world: World, id: string, events: Event[], cwd = world.repo): Promise<void> {
  const script = events.map(([name, fields], at) => {
    const common = { hook_event_name: name, session_id: id, cwd, transcript_path: transcriptOf(world, id) };
    world.write(join(world.root, `event-${at}.json`), JSON.stringify({ ...common, ...fields }));
    return `FLOWSMITH_HOOK_PATIENCE=60s flowsmith hook claude < "$ROOT/event-${at}.json"`;
  });
  await world.sh(script.join('\n'), { cwd });
}
