// A place's files: a tree, or what a search finds, beside the one that is chosen.

import { FileText, RefreshCw, Search } from 'lucide-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import { useSearchParams } from 'wouter';
import { useCommands } from '../app/commands';
import type { PlaceId, ProjectChanges } from '../protocol/generated';
import { refresh } from '../protocol/queries';
import { usePhone } from '../state/preferences';
import { Split } from '../ui/Split';
import { Empty, Loaded } from '../ui/States';
import css from './Changes.module.css';
import { idOf } from './entries';
import { type Chosen, FileTree } from './FileTree';
import { Finder } from './Finder';
import { useT } from './messages';
import { Preview } from './Preview';
import { useChanges } from './useChanges';

/** It fills a Page. `?project=&path=` in the address names the file to show. */
export function Files({ of }: { of: PlaceId }): ReactNode {
  const changes = useChanges(of);
  return (
    <div className={css.frame}>
      {changes.data ? (
        <Browser key={of} of={of} projects={changes.data} />
      ) : (
        <Loaded from={changes}>{() => null}</Loaded>
      )}
    </div>
  );
}

function Browser({ of, projects }: { of: PlaceId; projects: ProjectChanges[] }): ReactNode {
  const t = useT();
  const phone = usePhone();
  const field = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState('');
  const [address, setAddress] = useSearchParams();
  const path = address.get('path');
  const project = projects.find((it) => it.project === address.get('project')) ?? projects[0];
  const chosen = useMemo(
    () => (project && path ? { project: project.project, path } : null),
    [project, path],
  );
  const choose = (file: Chosen) => setAddress({ ...file });
  useCommands([
    { label: t('find'), icon: Search, keys: 't', run: () => field.current?.focus() },
    {
      label: t('refreshFiles'),
      icon: RefreshCw,
      run: () => refresh('file/list', 'file/read', 'change/list'),
    },
  ]);

  const side = (
    <div className={css.side}>
      <Finder ref={field} of={of} projects={projects} query={query} onQuery={setQuery} onChoose={choose}>
        <FileTree of={of} projects={projects} chosen={chosen} onChoose={choose} />
      </Finder>
    </div>
  );
  const preview = project && path && (
    <Preview
      key={idOf(project.project, path)}
      of={of}
      project={project}
      path={path}
      onBack={() => setAddress({})}
    />
  );
  if (phone) {
    return (
      <div className={css.panes}>
        <div className={css.frame} inert={!!preview}>
          {side}
        </div>
        {preview && <div className={css.cover}>{preview}</div>}
      </div>
    );
  }
  return (
    <Split id="files" label={t('resizeTree')} edge="left" sizes={[260, 160, 520]} side={side}>
      {preview || (
        <Empty icon={FileText} title={t('chooseFile')}>
          {t('chooseFileText')}
        </Empty>
      )}
    </Split>
  );
}
