// The changed files of all projects, in the order of their tree.

import type { ChangedFile, ProjectChanges } from '../protocol/generated';

export interface Entry {
  id: string;
  project: ProjectChanges;
  file: ChangedFile;
}

export interface Group {
  project: ProjectChanges;
  entries: Entry[];
}

/** Of a file or a folder. No path holds the separator. */
export function idOf(project: string, path: string): string {
  return `${project}\0${path}`;
}

/** Folders come before the files beside them, and what a folder holds stays together. */
function rank(path: string): string {
  const parts = path.split('/');
  return parts.map((part, at) => `${at < parts.length - 1 ? 0 : 1}${part.toLowerCase()}\0${part}`).join('\0');
}

export function groupsOf(projects: ProjectChanges[]): Group[] {
  return projects.map((project) => ({
    project,
    entries: project.files
      .map((file) => ({ file, rank: rank(file.path) }))
      .sort((a, b) => (a.rank < b.rank ? -1 : 1))
      .map(({ file }) => ({ id: idOf(project.project, file.path), project, file })),
  }));
}

/** The files whose paths hold every word. */
export function filtered(groups: Group[], filter: string): Group[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return groups;
  const matches = ({ file }: Entry) => words.every((word) => file.path.toLowerCase().includes(word));
  return groups.map((group) => ({ ...group, entries: group.entries.filter(matches) }));
}

/** A folder, a project or, with an `entry`, a file. */
export interface Branch {
  id: string;
  name: string;
  depth: number;
  entry?: Entry;
}

interface Folder {
  folders: Map<string, Folder>;
  entries: Entry[];
}

/** A folder that holds only one folder shares its line. Projects have lines when there are several. */
export function branchesOf(groups: Group[], closed: ReadonlySet<string>): Branch[] {
  const branches: Branch[] = [];
  const list = (project: string, { folders, entries }: Folder, path: string, depth: number) => {
    for (let [name, folder] of folders) {
      while (folder.entries.length === 0 && folder.folders.size === 1) {
        const [inner, only] = [...folder.folders][0]!;
        [name, folder] = [`${name}/${inner}`, only];
      }
      const id = idOf(project, `${path}${name}/`);
      branches.push({ id, name, depth });
      if (!closed.has(id)) list(project, folder, `${path}${name}/`, depth + 1);
    }
    for (const entry of entries)
      branches.push({ id: entry.id, name: entry.file.path.slice(path.length), depth, entry });
  };
  for (const { project, entries } of groups) {
    const top: Folder = { folders: new Map(), entries: [] };
    for (const entry of entries) {
      let folder = top;
      for (const name of entry.file.path.split('/').slice(0, -1)) {
        if (!folder.folders.has(name)) folder.folders.set(name, { folders: new Map(), entries: [] });
        folder = folder.folders.get(name)!;
      }
      folder.entries.push(entry);
    }
    const [id, isNamed] = [idOf(project.project, ''), groups.length > 1];
    if (isNamed && entries.length > 0) branches.push({ id, name: project.project, depth: 0 });
    if (!closed.has(id)) list(project.project, top, '', Number(isNamed));
  }
  return branches;
}
