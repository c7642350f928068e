// What a person has written and not sent, for each chat, and for each workspace's next chat.

import type { Tier, TurnView } from '../protocol/generated';
import { records } from '../state/records';

/** Who answers, and how. An empty word stands for the default. */
export interface Picks {
  agent: string;
  model: string;
  effort: string;
  tier: Tier;
  orchestrate: boolean;
}

export interface Draft {
  text: string;
  /** Uploads, or the attachments of a message that was taken back. */
  files: string[];
  /** `null` while they are those of the last message. */
  picks: Picks | null;
}

/** By the id of a session, or of a workspace. */
export const drafts = records<Draft>('draft', 1, { text: '', files: [], picks: null });

export function changeDraft(key: string, change: (draft: Draft) => Partial<Draft>): void {
  const draft = { ...drafts.get(key), ...change(drafts.get(key)) };
  drafts.set(key, draft.text || draft.files.length > 0 || draft.picks ? draft : null);
}

/** Puts a message before whatever has been written since. */
export function returnToDraft(key: string, message: Draft): void {
  changeDraft(key, ({ text, files, picks }) => ({
    text: [message.text, text].filter(Boolean).join('\n\n'),
    files: [...new Set([...message.files, ...files])],
    picks: picks ?? message.picks,
  }));
}

export function picksOf({ agent, model, effort, tier, orchestrates }: TurnView): Picks {
  return { agent, model: model ?? '', effort: effort ?? '', tier, orchestrate: orchestrates };
}

export function draftOf(turn: TurnView): Draft {
  return { text: turn.message, files: turn.attachments, picks: picksOf(turn) };
}
