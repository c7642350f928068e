// The shipped workflows whose task is a GitHub issue, and how a person names one.

export type IssueKind = 'issue' | 'epic' | 'ticket';

export interface Named {
  number: number;
  /** Its repository, as `HOST/OWNER/NAME`, if an address was given. */
  repo: string | null;
}

export function kindOf(workflow: string): IssueKind | undefined {
  return (['issue', 'epic', 'ticket'] as const).find((it) => it === workflow.replace(/^builtin:/, ''));
}

/** `42`, `#42` or an address. */
export function issueNamed(text: string): Named | null {
  const [, repo, number] = /^(?:[#＃]|(\S+)\/issues\/)?(\d{1,15})(?:[/#?]\S*)?$/.exec(text.trim()) ?? [];
  if (!Number(number) || (!repo && /\d[/#?]/.test(text))) return null;
  return { number: Number(number), repo: repo?.replace(/^.*:\/\/(www\.)?|^www\./, '').toLowerCase() ?? null };
}
