// A project's learnings: a list to search and filter, beside the one that is opened.

import { keepPreviousData } from '@tanstack/react-query';
import { Boxes, ChevronLeft, ChevronRight, Info, Lightbulb, Plus, SearchX, Tag } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import { navigate } from '../app/address';
import { useCommands } from '../app/commands';
import { LineText } from '../code/LineText';
import { useCommon } from '../i18n/common';
import type { Learning, LearningPage } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import type { Loadable } from '../protocol/watches';
import { Button, IconButton } from '../ui/Button';
import { Segments } from '../ui/Field';
import { Picker } from '../ui/Menu';
import { Card } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Ago } from '../ui/Status';
import { addressIn, amend, type Place, useAddress } from './address';
import { editLearning } from './Editor';
import { useOpenLearning } from './following';
import { LearningView, Marks } from './LearningView';
import { marksIn, patternOf, previewOf } from './matching';
import css from './Memory.module.css';
import { useT } from './messages';
import { Panes } from './Panes';
import { FRESH, useStats } from './queries';
import { QueryField } from './QueryField';

const PAGE = 50;
const SCOPES = ['here', 'stale', 'all'] as const;

interface Filter {
  query: string;
  namespace: string;
  tag: string;
  scope: (typeof SCOPES)[number];
  /** From 1. */
  page: number;
}

function useFilter(): Filter {
  const { get } = useAddress();
  return {
    query: get('q').trim(),
    namespace: get('namespace'),
    tag: get('tag'),
    scope: SCOPES.find((it) => it === get('show')) ?? 'here',
    page: /^[1-9]\d{0,6}$/.test(get('page')) ? Number(get('page')) : 1,
  };
}

function useLearnings(
  folder: string,
  { query, namespace, tag, scope, page }: Filter,
): Loadable<LearningPage> {
  const among = { folder, namespace: namespace || null, tags: tag ? [tag] : [], limit: PAGE };
  const options = { ...FRESH, placeholderData: keepPreviousData };
  const listed = useCall(
    'memory/list',
    { ...among, all: scope === 'all', only_stale: scope === 'stale', offset: (page - 1) * PAGE },
    { ...options, enabled: !query },
  );
  const found = useCall('memory/search', { ...among, query }, { ...options, enabled: !!query });
  if (!query) return listed;
  const learnings = found.data?.filter(({ stale }) => scope !== 'stale' || stale.length > 0);
  return { ...found, data: learnings && { learnings, total: learnings.length } };
}

export function Learnings({ place }: { place: Place }): ReactNode {
  const [t, common, filter] = [useT(), useCommon(), useFilter()];
  const shown = useLearnings(place.folder, filter);
  const [open, hold] = useOpenLearning(place.folder, shown.data?.learnings);

  // An edit on a branch gives it a new id.
  const follow = (changed: Learning) => {
    hold(changed);
    amend({ id: changed.id });
  };
  const add = async () => {
    const made = await editLearning(place.folder);
    if (!made) return;
    hold(made);
    navigate(addressIn(place, 'learnings', { id: made.id }));
  };
  useCommands([{ label: t('add'), icon: Plus, keys: 'n', run: add }]);
  const isFiltered = !!(filter.query || filter.namespace || filter.tag) || filter.scope === 'stale';
  const nothing =
    isFiltered || filter.page > 1 ? (
      <Empty
        icon={SearchX}
        title={common('noMatch')}
        action={<Button onClick={() => navigate(addressIn(place, 'learnings'))}>{t('clearFilters')}</Button>}
      />
    ) : (
      <Empty icon={Lightbulb} title={t('noLearnings')}>
        {t('noLearningsText')}
      </Empty>
    );
  return (
    <Panes
      id="memory-learning"
      usual={480}
      closed={{ id: '' }}
      detail={
        open && ((close) => <LearningView place={place} learning={open} close={close} onChange={follow} />)
      }
    >
      <Filters folder={place.folder} filter={filter} learnings={shown.data?.learnings ?? []}>
        <Button needs="full" look="primary" icon={Plus} onClick={() => void add()}>
          {t('add')}
        </Button>
      </Filters>
      <div key={JSON.stringify(filter)} className={css.results}>
        {filter.query && filter.scope === 'all' && (
          <p className={css.remark}>
            <Info />
            {t('searchesHere')}
          </p>
        )}
        <Loaded from={shown} rows={6}>
          {(page) => (page.learnings.length > 0 ? <List {...page} filter={filter} /> : nothing)}
        </Loaded>
      </div>
    </Panes>
  );
}

function Filters({
  folder,
  filter: { namespace, tag, scope },
  learnings,
  children,
}: {
  folder: string;
  filter: Filter;
  learnings: Learning[];
  children: ReactNode;
}): ReactNode {
  const t = useT();
  const namespaces = Object.keys(useStats(folder).data?.namespaces ?? {});
  const options = (any: string, names: string[]) => [
    { value: '', label: any },
    ...[...new Set(names)]
      .filter(Boolean)
      .sort()
      .map((name) => ({ value: name, label: name })),
  ];
  return (
    <div className={css.filters}>
      <QueryField label={t('searchLearnings')} />
      {children}
      <div className={css.choices}>
        <Segments
          label={t('show')}
          value={scope}
          options={SCOPES.map((value) => ({ value, label: t(`scope.${value}`) }))}
          onChange={(value) => amend({ show: value === 'here' ? '' : value, page: '' })}
        />
        <Picker
          small
          look="quiet"
          icon={Boxes}
          label={t('namespace')}
          value={namespace}
          options={options(t('anyNamespace'), [
            namespace,
            ...namespaces,
            ...learnings.map((it) => it.namespace),
          ])}
          onChange={(namespace) => amend({ namespace, page: '' })}
        />
        <Picker
          small
          look="quiet"
          icon={Tag}
          label={t('tag')}
          value={tag}
          options={options(t('anyTag'), [tag, ...learnings.flatMap((it) => it.tags)])}
          onChange={(tag) => amend({ tag, page: '' })}
        />
      </div>
    </div>
  );
}

function List({ learnings, total, filter: { query, page } }: LearningPage & { filter: Filter }): ReactNode {
  const [t, { get, to }] = [useT(), useAddress()];
  const pattern = useMemo(() => patternOf(query), [query]);
  const marked = (whole: string) => {
    const text = previewOf(whole, pattern);
    return <LineText text={text} marks={marksIn(text, pattern)} />;
  };
  const from = (page - 1) * PAGE;
  const turn = (by: number) => navigate(to({ page: page + by > 1 ? String(page + by) : '', id: '' }));
  return (
    <>
      <Card role="list" aria-label={t('learnings')}>
        {learnings.map((learning) => (
          <div key={learning.id} role="listitem">
            <Link
              href={to({ id: learning.id })}
              className={css.entry}
              aria-current={learning.id === get('id') || undefined}
              data-stop
            >
              <span className={css.line}>
                <b className="truncate">{marked(learning.key)}</b>
                <Marks learning={learning} />
                <span className="spacer" />
                <Ago at={learning.updated_at} />
              </span>
              <span className={css.preview}>{marked(learning.value)}</span>
              <small className="dim truncate">
                {[learning.namespace, ...learning.tags.map((tag) => `#${tag}`)].join(' · ')}
              </small>
            </Link>
          </div>
        ))}
      </Card>
      {query && total === PAGE && <p className={css.remark}>{t('bestOnly', { count: PAGE })}</p>}
      {!query && total > PAGE && (
        <nav className={css.pager} aria-label={t('pages')}>
          <IconButton icon={ChevronLeft} label={t('newer')} disabled={page === 1} onClick={() => turn(-1)} />
          <span className="dim figures">
            {t('range', { from: from + 1, to: Math.min(from + PAGE, total), total })}
          </span>
          <IconButton
            icon={ChevronRight}
            label={t('older')}
            disabled={from + PAGE >= total}
            onClick={() => turn(1)}
          />
        </nav>
      )}
    </>
  );
}
