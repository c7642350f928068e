// Finds a file by a few letters of its path.

import { keepPreviousData } from '@tanstack/react-query';
import { File } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type Ref, useId, useState } from 'react';
import { visible } from '../code/text';
import { useCommon } from '../i18n/common';
import { baseName } from '../i18n/format';
import type { PlaceId, ProjectChanges } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import { useSession, useWorkspace } from '../protocol/watches';
import { SearchField } from '../ui/Field';
import { isComposing } from '../ui/keys';
import { Empty, Loaded } from '../ui/States';
import css from './Changes.module.css';
import type { Chosen } from './FileTree';
import { useT } from './messages';

interface Props {
  ref: Ref<HTMLInputElement>;
  of: PlaceId;
  projects: ProjectChanges[];
  query: string;
  onQuery: (query: string) => void;
  onChoose: (file: Chosen) => void;
  /** Shown while nothing is typed. */
  children: ReactNode;
}

/** `found` is relative to `folder`. A run has none: its paths begin with their project if it has several. */
function locate(found: string, folder: string | undefined, projects: ProjectChanges[]): Chosen | undefined {
  const whole = `${folder}/${found}`;
  const around = projects.find(({ path }) => folder && whole.startsWith(`${path}/`));
  if (around?.path) return { project: around.project, path: whole.slice(around.path.length + 1) };
  if (projects.length === 1) return { project: projects[0]!.project, path: found };
  const [top, ...rest] = found.split('/');
  const named = projects.find(({ project, path }) => baseName(path ?? project) === top);
  return named && { project: named.project, path: rest.join('/') };
}

export function Finder({ ref, of, projects, query, onQuery, onChoose, children }: Props): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const id = useId();
  const [active, setActive] = useState(0);
  const session = useSession(of.startsWith('s') ? of : null).data;
  const folder = useWorkspace(of)?.folder ?? session?.folder;
  const isSearching = query.trim() !== '';
  const found = useCall(
    'file/find',
    { of, query },
    { enabled: isSearching, placeholderData: keepPreviousData },
  );
  const paths = (isSearching && !found.error && found.data) || [];

  const type = (text: string) => {
    setActive(0);
    onQuery(text);
  };
  const choose = (path: string | undefined) => {
    const file = path && locate(path, folder, projects);
    if (!file) return;
    type('');
    onChoose(file);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event) || paths.length === 0) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      const next = (active + step + paths.length) % paths.length;
      event.preventDefault();
      setActive(next);
      document.getElementById(id + next)?.scrollIntoView({ block: 'nearest' });
    } else if (event.key === 'Enter' && !found.isPlaceholderData) choose(paths[active]);
  };
  const results = (
    <div
      id={id}
      role="listbox"
      aria-label={t('found')}
      tabIndex={0}
      className={css.tree}
      onKeyDown={onKeyDown}
    >
      {paths.map((path, at) => (
        <div
          key={path}
          id={id + at}
          role="option"
          aria-selected={at === active}
          title={visible(path)}
          className={css.branch}
          onClick={() => choose(path)}
        >
          <File />
          <span className={css.found}>{visible(baseName(path))}</span>
          <span className="dim truncate">{visible(path.split('/').slice(0, -1).join('/'))}</span>
        </div>
      ))}
    </div>
  );
  return (
    <>
      <SearchField
        ref={ref}
        role="combobox"
        aria-expanded={paths.length > 0}
        aria-controls={paths.length > 0 ? id : undefined}
        aria-activedescendant={paths[active] && id + active}
        label={t('find')}
        maxLength={300}
        className={css.search}
        value={query}
        onChange={type}
        onKeyDown={onKeyDown}
      />
      {isSearching && (
        <Loaded from={found}>
          {() => (paths.length > 0 ? results : <Empty small title={common('noMatch')} />)}
        </Loaded>
      )}
      <div className={css.frame} hidden={isSearching}>
        {children}
      </div>
    </>
  );
}
