// One library: the project's, the person's own and the shipped entries; or the gallery of templates.

import { ChevronRight, LayoutTemplate, Plus, TriangleAlert } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { navigate } from '../app/address';
import { useCommands } from '../app/commands';
import { usePhrase } from '../gates/phrases';
import { may } from '../hosts/here';
import { useCommon } from '../i18n/common';
import type { LibraryEntry, LibraryKind, WorkspaceView } from '../protocol/generated';
import { matches } from '../settings/parts';
import { Button } from '../ui/Button';
import { SearchField } from '../ui/Field';
import { Menu } from '../ui/Menu';
import { Card, Page, Section, Sheet } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Badge } from '../ui/Status';
import { CommandItems } from '../workspaces/menus';
import { create, duplicate, entryCommands } from './actions';
import { addressOf, drafts, identify, keyOf, KINDS, SOURCES, useEntries } from './files';
import css from './Library.module.css';
import { useT } from './messages';
import './phrases';

interface Props {
  kind: LibraryKind;
  workspace?: WorkspaceView;
  /** Chooses the workspace. */
  picker: ReactNode;
}

export function ListPage({ kind, workspace, picker }: Props): ReactNode {
  const [t, common, phrase] = [useT(), useCommon(), usePhrase()];
  const [query, setQuery] = useState('');
  const entries = useEntries(workspace);
  const add = kind !== 'template' &&
    may('full') && {
      label: t(`new.${kind}`),
      icon: Plus,
      keys: 'n',
      run: () => create(kind, workspace),
    };
  useCommands([add]);

  const browse = kind === 'workflow' && (
    <Button small icon={LayoutTemplate} onClick={() => navigate('/library/templates')}>
      {t('fromTemplate')}
    </Button>
  );
  const lists = (all: LibraryEntry[]) => {
    const worded = all.map((it) => ({
      ...it,
      title: it.title && phrase(it.title),
      description: it.description && phrase(it.description),
      stages: it.stages.map(phrase),
    }));
    const found = worded.filter(
      (it) => it.kind === kind && matches(query, it.name, it.title, it.description, ...it.stages),
    );
    if (found.length === 0 && (query || kind === 'template'))
      return <Empty title={query ? common('noMatch') : t('noneYet')} />;
    if (kind === 'template') return <Gallery templates={found} workspace={workspace} />;
    return SOURCES.map((source) => {
      const rows = found.filter((it) => it.source === source);
      const isOffered = !query && (source === 'user' || (source === 'project' && !!workspace));
      if (rows.length === 0 && !isOffered) return null;
      return (
        <Section
          key={source}
          title={t(`source.${source}`, { name: workspace?.name ?? '' })}
          count={rows.length}
          action={source === 'user' && browse}
        >
          <Card>
            {rows.length === 0 && <Empty small title={t('noneYet')} />}
            {rows.map((entry) => (
              <EntryRow key={entry.path ?? entry.name} entry={entry} workspace={workspace} />
            ))}
          </Card>
        </Section>
      );
    });
  };
  const button = add && (
    <Button look="primary" icon={Plus} onClick={() => void add.run()}>
      {add.label}
    </Button>
  );
  return (
    <Page
      title={t('library')}
      tabs={KINDS.map((it) => ({ label: t(`all.${it}`), href: `/library/${it}s` }))}
      actions={button}
    >
      <Sheet>
        <div className={css.intro}>
          <p className="dim">{t(`about.${kind}`)}</p>
          <div className={css.controls}>
            <SearchField className="spacer" label={common('search')} value={query} onChange={setQuery} />
            {picker}
          </div>
        </div>
        <Loaded from={entries}>{lists}</Loaded>
      </Sheet>
    </Page>
  );
}

function EntryRow({ entry, workspace }: { entry: LibraryEntry; workspace?: WorkspaceView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { name, title, description, stages, when, used_by, warnings, problem } = entry;
  const [draft] = drafts.useRecord(identify(keyOf(entry, workspace)));
  return (
    <div className={css.entry} role="group" aria-label={name}>
      <Link href={addressOf(entry, workspace)} data-stop>
        <span className={css.name}>
          <strong className="truncate">{name}</strong>
          {title && title.toLowerCase() !== name.toLowerCase() && (
            <span className="truncate dim">{title}</span>
          )}
          {when && <Badge>{common(`when.${when}`)}</Badge>}
          {used_by.length > 0 && (
            <Badge title={used_by.join(t('comma'))}>{t('usedBy', { count: used_by.length })}</Badge>
          )}
          {draft && <Badge tone="warn">{t('unsaved')}</Badge>}
        </span>
        {description && <span className={css.description}>{description}</span>}
        {stages.length > 0 && (
          <span className={css.trail}>
            {stages.map((stage, index) => (
              <Fragment key={index}>
                {index > 0 && <ChevronRight />}
                <span>{stage}</span>
              </Fragment>
            ))}
          </span>
        )}
        {warnings.map((warning) => (
          <span key={warning} className={css.problem} data-tone="warn">
            <TriangleAlert />
            {warning}
          </span>
        ))}
        {problem && (
          <span className={css.problem} data-tone="bad">
            <TriangleAlert />
            {entry.path ? problem.replaceAll(`${entry.path}:`, '') : problem}
          </span>
        )}
      </Link>
      {may('full') && (
        <Menu label={t('actionsOf', { name })}>
          <CommandItems commands={entryCommands(entry, workspace)} />
        </Menu>
      )}
    </div>
  );
}

function Gallery({
  templates,
  workspace,
}: {
  templates: LibraryEntry[];
  workspace?: WorkspaceView;
}): ReactNode {
  const t = useT();
  return (
    <div className={css.gallery}>
      {templates.map((entry) => (
        <article key={entry.name} aria-label={entry.name}>
          <h2>{entry.title ?? entry.name}</h2>
          <p className="dim">{entry.description}</p>
          <ol>
            {entry.stages.map((stage, index) => (
              <li key={index}>
                <span className={css.number}>{index + 1}</span>
                {stage}
              </li>
            ))}
          </ol>
          <footer>
            <Button look="quiet" onClick={() => navigate(addressOf(entry))}>
              {t('preview')}
            </Button>
            <Button needs="full" data-stop onClick={() => void duplicate(keyOf(entry), workspace)}>
              {t('use')}
            </Button>
          </footer>
        </article>
      ))}
    </div>
  );
}
