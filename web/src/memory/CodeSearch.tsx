// The search through a project's code, beside the file that is opened from it.

import { keepPreviousData } from '@tanstack/react-query';
import { Info, SearchCode, SearchX } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Link } from 'wouter';
import { useCommon } from '../i18n/common';
import type { IndexView, VectorProgress } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Segments } from '../ui/Field';
import { Empty, Loaded } from '../ui/States';
import { addressIn, amend, type Place, useAddress } from './address';
import { CodeMap } from './CodeMap';
import { Definitions, Hits } from './Hits';
import { symbolIn } from './matching';
import css from './Memory.module.css';
import { useT } from './messages';
import { Panes } from './Panes';
import { FRESH, useIndex } from './queries';
import { QueryField } from './QueryField';
import { Reader } from './Reader';
import { Unindexed } from './Unindexed';

const MATERIALS = ['code', 'docs', 'tests'] as const;
const HITS = { step: 25, most: 500 };
const TOKENS_A_HIT = 600;

export function CodeSearch({ place }: { place: Place }): ReactNode {
  const [t, { get, to }, index] = [useT(), useAddress(), useIndex(place.folder)];
  const [query, path] = [get('q').trim(), get('path')];
  const only = MATERIALS.find((it) => it === get('only'));
  const search = (view: IndexView) => (
    <>
      <div className={css.filters}>
        <QueryField label={t('searchCode')} />
        <Segments
          label={t('searchIn')}
          value={only ?? 'all'}
          options={(['all', ...MATERIALS] as const).map((value) => ({ value, label: t(`only.${value}`) }))}
          onChange={(value) => amend({ only: value === 'all' ? '' : value })}
        />
      </div>
      {query ? (
        <Results place={place} query={query} only={only} />
      ) : get('map') ? (
        <CodeMap folder={place.folder} />
      ) : (
        <Empty icon={SearchCode} title={t('searchFiles', { count: view.files })}>
          {t('searchHint')}{' '}
          <Link href={to({ map: '1' })} className={css.link}>
            {t('seeMap')}
          </Link>
        </Empty>
      )}
    </>
  );
  return (
    <Panes
      id="memory-file"
      usual={780}
      closed={{ path: '', lines: '' }}
      detail={path && ((close) => <Reader key={path} place={place} isIndexed={!!index.data} close={close} />)}
    >
      <Loaded from={index}>{(view) => (view ? search(view) : <Unindexed folder={place.folder} />)}</Loaded>
    </Panes>
  );
}

function Results({
  place,
  query,
  only,
}: {
  place: Place;
  query: string;
  only?: (typeof MATERIALS)[number];
}): ReactNode {
  const [t, common, { folder }] = [useT(), useCommon(), place];
  const [more, setMore] = useState({ query, limit: HITS.step });
  const limit = more.query === query ? more.limit : HITS.step;
  // Each query has its own key, so a late reply to an earlier one is never shown.
  const found = useCall(
    'index/search',
    { folder, query, only, limit, mode: 'both', budget: limit * TOKENS_A_HIT },
    { ...FRESH, placeholderData: keepPreviousData },
  );
  const name = only === undefined || only === 'code' ? symbolIn(query) : undefined;
  const defined = useCall(
    'index/define',
    { folder, name: name ?? '' },
    { ...FRESH, enabled: !!name, placeholderData: keepPreviousData },
  );
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => {
    scroller.current?.scrollTo(0, 0);
  }, [query, only]);
  const symbols = (name && defined.data) || [];
  return (
    <div ref={scroller} className={css.results} aria-busy={found.isPlaceholderData}>
      <Loaded from={found} rows={6}>
        {({ hits, vectors }) => (
          <>
            <Keywords place={place} vectors={vectors} />
            <p role="status" className="unseen">
              {t('hits', { count: hits.length })}
            </p>
            {symbols.length > 0 && <Definitions symbols={symbols} />}
            <Hits hits={hits} query={query} />
            {hits.length + symbols.length === 0 && (
              <Empty icon={SearchX} title={common('noMatch')}>
                {t('noHitText')}
              </Empty>
            )}
            {hits.length >= limit && limit < HITS.most && (
              <Button className={css.more} onClick={() => setMore({ query, limit: limit + HITS.step })}>
                {common('showMore')}
              </Button>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Keywords({ place, vectors }: { place: Place; vectors: VectorProgress }): ReactNode {
  const t = useT();
  const { model, done, total } = vectors;
  if (model.state === 'ready' && done >= total) return null;
  return (
    <p className={css.remark}>
      <Info />
      <span>
        {t(`keywords.${model.state}`, { percent: Math.floor((100 * done) / (total || 1)) })}{' '}
        <Link href={addressIn(place, 'health')} className={css.link}>
          {t('seeHealth')}
        </Link>
      </span>
    </p>
  );
}
