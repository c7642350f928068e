// The page at each address under /library: a list, or one entry.

import { FolderGit2 } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Redirect } from 'wouter';
import { useSearch } from '../app/address';
import { openWorkspaces } from '../app/places';
import { useOverview } from '../protocol/watches';
import { records } from '../state/records';
import { Picker } from '../ui/Menu';
import { Page } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { identify, keyOf, KINDS, SOURCES } from './files';
import { ListPage } from './ListPage';
import { useT } from './messages';

const EntryPage = lazy(async () => ({ default: (await import('./EntryPage')).EntryPage }));

const chosen = records<string>('library-choice', 1, '');

export function Library({ section, source }: { section?: string; source?: string }): ReactNode {
  const t = useT();
  const query = new URLSearchParams(useSearch());
  const [remembered, choose] = chosen.useRecord('workspace');
  const overview = useOverview();
  const workspaces = openWorkspaces(overview.data);
  const workspace = workspaces.find(({ id }) => id === (query.get('workspace') ?? remembered));
  const [kind, from, name] = [
    KINDS.find((it) => `${it}s` === section),
    SOURCES.find((it) => it === source),
    query.get('name'),
  ];
  if (!kind) return <Redirect to="/library/workflows" replace />;

  if (!overview.data || (from === 'project' && !workspace)) {
    return (
      <Page title={t('library')}>
        <Loaded from={overview}>{() => <Empty icon={FolderGit2} title={t('workspaceGone')} />}</Loaded>
      </Page>
    );
  }
  if (from && name) {
    const key = keyOf({ kind, source: from, name }, workspace);
    return <EntryPage key={identify(key)} at={key} workspace={workspace} />;
  }
  const options = [
    { value: '', label: t('noWorkspace') },
    ...workspaces.map((it) => ({ value: it.id, label: it.name, detail: it.folder })),
  ];
  const picker = workspaces.length > 0 && (
    <Picker
      label={t('workspace')}
      icon={FolderGit2}
      value={workspace?.id ?? ''}
      options={options}
      onChange={choose}
    />
  );
  return <ListPage key={kind} kind={kind} workspace={workspace} picker={picker} />;
}
