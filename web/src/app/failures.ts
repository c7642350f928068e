// The runs and chats that have failed lately, until the person deals with them or dismisses them.

import { useMinutes } from '../i18n/format';
import type { ChatSummary, Overview, RunSummary } from '../protocol/generated';
import { records } from '../state/records';

const LATELY_MS = 7 * 86_400_000;
/** The time of the failure that was dismissed, by id, so that a later one shows again. */
const dismissed = records<Record<string, number>>('dismissed', 1, {});

type Work = RunSummary | ChatSummary;
const timeOf = (work: Work) => ('task' in work ? (work.ended_at ?? 0) : work.updated_at);

export function useFailures({ runs, chats }: Overview): {
  runs: RunSummary[];
  chats: ChatSummary[];
  dismiss: (work: Work) => void;
} {
  const [all, setAll] = dismissed.useRecord('all');
  const since = useMinutes() - LATELY_MS;
  const isOpen = (work: Work) =>
    work.status === 'failed' && timeOf(work) > Math.max(since, all[work.id] ?? 0);
  const kept = Object.fromEntries(Object.entries(all).filter(([, at]) => at > since));
  return {
    // A run in place, such as a check, has no work of its own to go on with.
    runs: runs.filter((run) => isOpen(run) && run.work === 'open' && run.isolation === 'worktree'),
    chats: chats.filter((chat) => isOpen(chat) && !chat.archived),
    dismiss: (work) => setAll({ ...kept, [work.id]: timeOf(work) }),
  };
}
