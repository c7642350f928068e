// How an issue stands, by what GitHub says and by the runs on this machine.

import type { EpicStory, IssueView, RunSummary } from '../protocol/generated';
import { type IssueKind, issueNamed, type Named } from './kind';

/** Newest first. */
export function runsOf({ runs }: IssueView, number: number): RunSummary[] {
  return runs.filter(({ task }) => task.split(' ', 1)[0] === `#${number}`);
}

/** The run that a start goes on with. An epic that has ended is read anew. */
export function runToTakeUp(issue: IssueView, kind: IssueKind): RunSummary | undefined {
  const run = issue.runs.find(({ workflow, task }) => workflow === kind && task === `#${issue.number}`);
  const serves = run?.ended_at === null || (kind === 'issue' && run?.work === 'open');
  return kind !== 'ticket' && serves ? run : undefined;
}

export function standingOf(
  epic: IssueView,
  story: EpicStory,
): 'closed' | 'landed' | 'ticked' | 'toDo' | RunSummary {
  if (story.is_closed) return 'closed';
  if (story.is_landed) return 'landed';
  if (story.is_ticked) return 'ticked';
  const run = runsOf(epic, story.number).find(({ workflow }) => workflow === 'issue');
  return run?.work === 'open' ? run : 'toDo';
}

export type Obstacle = 'elsewhere' | 'pullRequest' | 'noStory' | 'isClosed';

/** Why this kind of run cannot start. */
export function obstacleTo(
  issue: IssueView,
  named: Named,
  kind: IssueKind,
  onlyReads: boolean,
): Obstacle | null {
  if (named.repo && named.repo !== issueNamed(issue.url.replace('/pull/', '/issues/'))?.repo)
    return 'elsewhere';
  if (issue.is_pull_request) return 'pullRequest';
  if (kind === 'epic') return issue.stories.length === 0 ? 'noStory' : null;
  return issue.is_closed && !onlyReads ? 'isClosed' : null;
}
