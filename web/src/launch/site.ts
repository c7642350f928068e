// Where a run can start: a workspace, or the folder of a chat that has none.

import { baseName } from '../i18n/format';
import type { RunRequest, WorkspaceView } from '../protocol/generated';
import type { Launch } from './launch';

export interface Site {
  workspace: string | null;
  name: string;
  folder: string;
  projects: { name: string; repo: string; path: string }[];
  canMerge: boolean;
}

const isAt = (project: Site['projects'][number], path: string) => [project.repo, project.path].includes(path);

function inFolder(folder: string, repos: string[]): Site {
  const projects = repos.map((repo) => ({ name: baseName(repo), repo, path: repo }));
  return { workspace: null, name: baseName(folder), folder, projects, canMerge: false };
}

export function sitesFor({ workspace, folder, proposal }: Launch, workspaces: WorkspaceView[]): Site[] {
  if (folder) return [inFolder(folder, [])];
  const sites = workspaces
    .filter((it) => (workspace ? it.id === workspace : !proposal && !it.archived))
    .map((it) => ({ ...it, workspace: it.id, canMerge: it.actions.includes('merge') }));
  if (!proposal) return sites;
  const { repos } = proposal;
  if (sites.some(({ projects }) => repos.every((path) => projects.some((it) => isAt(it, path)))))
    return sites;
  return [inFolder(proposal.folder, repos)];
}

/** The repositories of the site that a proposal does not name. */
export function leftOutBy(proposal: RunRequest | undefined, { projects }: Site): string[] {
  if (!proposal?.repos.length) return [];
  return projects.filter((it) => !proposal.repos.some((path) => isAt(it, path))).map(({ repo }) => repo);
}
