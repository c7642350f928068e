// Every project's folders, each read when it is opened, with what has changed marked.

import { useQueries } from '@tanstack/react-query';
import { Dot, Ellipsis, File, TriangleAlert } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useCommon } from '../i18n/common';
import { call } from '../protocol/client';
import type { ChangeKind, PlaceId, ProjectChanges } from '../protocol/generated';
import { Empty, Loaded } from '../ui/States';
import { explain } from '../ui/toast';
import css from './Changes.module.css';
import { idOf } from './entries';
import { KindMark } from './marks';
import { useT } from './messages';
import { toggled, Tree, type TreeItem } from './Tree';

export interface Chosen {
  project: string;
  path: string;
}

/** A `note` or a `failure` stands in for what a folder holds. */
type Item = TreeItem & Chosen & { type: 'folder' | 'file' | 'note' | 'failure'; retry?: () => unknown };

interface Props {
  of: PlaceId;
  projects: ProjectChanges[];
  chosen: Chosen | null;
  onChoose: (file: Chosen) => void;
}

/** The ids of the folders around a file, from the project's top down. */
function foldersAround({ project, path }: Chosen): string[] {
  return path.split('/').map((_, depth, parts) => idOf(project, parts.slice(0, depth).join('/')));
}

export function FileTree({ of, projects, chosen, onChoose }: Props): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [open, setOpen] = useState<ReadonlySet<string>>(
    () => new Set(projects.map((it) => idOf(it.project, ''))),
  );
  const selected = chosen && idOf(chosen.project, chosen.path);
  const [revealed, setRevealed] = useState<string | null>(null);
  if (selected !== revealed) {
    setRevealed(selected);
    if (chosen) setOpen(new Set([...open, ...foldersAround(chosen)]));
  }

  const ids = [...open];
  const reads = useQueries({
    queries: ids.map((id) => {
      const [project = '', path = ''] = id.split('\0');
      const params = { of, project, path };
      return { queryKey: ['file/list', params], queryFn: () => call('file/list', params) };
    }),
  });
  const changed = useMemo(() => {
    const kinds = new Map<string, ChangeKind | 'inside'>();
    for (const { project, files } of projects) {
      for (const { path, kind } of files) {
        for (const folder of foldersAround({ project, path })) kinds.set(folder, 'inside');
        kinds.set(idOf(project, path), kind);
      }
    }
    return kinds;
  }, [projects]);

  const items: Item[] = [];
  const list = (project: string, folder: string, depth: number) => {
    const id = idOf(project, folder);
    const read = reads[ids.indexOf(id)];
    if (!read) return;
    const note = (type: Item['type'], name: string) =>
      items.push({ id: `${id}\0`, project, path: folder, depth, type, name, retry: read.refetch });
    if (read.error) return void note('failure', explain(read.error).cause);
    if (!read.data) return void note('note', common('loading'));
    for (const { name, is_folder } of read.data.entries) {
      const path = folder ? `${folder}/${name}` : name;
      items.push({
        id: idOf(project, path),
        project,
        path,
        depth,
        name,
        type: is_folder ? 'folder' : 'file',
      });
      if (is_folder) list(project, path, depth + 1);
    }
    if (read.data.omitted) note('note', t('omitted', { count: read.data.omitted }));
    else if (read.data.entries.length === 0) note('note', t('emptyFolder'));
  };
  const isNamed = projects.length > 1;
  for (const { project } of projects) {
    if (isNamed)
      items.push({ id: idOf(project, ''), project, path: '', depth: 0, name: project, type: 'folder' });
    list(project, '', Number(isNamed));
  }

  const [top] = reads;
  if (!isNamed && top && (top.error || !top.data)) return <Loaded from={top}>{() => null}</Loaded>;
  if (!items.some(({ type }) => type !== 'note')) return <Empty small title={t('emptyFolder')} />;
  const mark = ({ id }: Item) => {
    const kind = changed.get(id);
    if (kind !== 'inside') return kind && <KindMark kind={kind} />;
    return <Dot role="img" aria-label={t('hasChanges')} data-tone="warn" className={css.dot} />;
  };
  return (
    <Tree
      label={t('allFiles')}
      items={items}
      selected={selected}
      isOpen={({ id, type }) => (type === 'folder' ? open.has(id) : undefined)}
      onToggle={({ id }) => setOpen(toggled(open, id))}
      onChoose={({ type, project, path, retry }) =>
        type === 'file' ? onChoose({ project, path }) : void retry?.()
      }
      icon={({ type }) => (type === 'file' ? <File /> : type === 'note' ? <Ellipsis /> : <TriangleAlert />)}
      detail={mark}
    />
  );
}
