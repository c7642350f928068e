// How a project's index and learnings are doing, and what mends or moves them.

import { RefreshCw, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { PathName } from '../changes/marks';
import { useFormat } from '../i18n/format';
import type { IndexView, MemoryView, VectorProgress } from '../protocol/generated';
import { Aside, Line, Problems, Rows } from '../settings/parts';
import { Button } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Figures } from '../ui/Figures';
import { Card, Row, Section, Sheet } from '../ui/Page';
import { Loaded } from '../ui/States';
import { Badge, Gauge, Note } from '../ui/Status';
import type { Place } from './address';
import css from './Memory.module.css';
import { useT } from './messages';
import { useIndex, useIndexing, useStats } from './queries';
import { Transfers } from './Transfers';
import { Unindexed } from './Unindexed';

const TONES = {
  ready: 'good',
  downloading: 'accent',
  absent: 'neutral',
  off: 'neutral',
  failed: 'bad',
} as const;

export function Health({ place: { folder } }: { place: Place }): ReactNode {
  const [t, indexing] = [useT(), useIndexing(folder)];
  const [index, stats] = [useIndex(folder, indexing.isPending), useStats(folder)];
  const rebuild = async () => {
    if (await confirm({ title: t('rebuildTitle'), text: t('rebuildText'), action: t('rebuild') }))
      indexing.mutate(true);
  };
  const state = (rebuilds: boolean) => ({
    busy: indexing.isPending && indexing.variables === rebuilds,
    disabled: indexing.isPending,
  });
  // An index that cannot be read is what a rebuild is for.
  const actions = (index.data ?? index.error) && (
    <>
      <Button small needs="full" look="quiet" {...state(true)} onClick={() => void rebuild()}>
        {t('rebuild')}
      </Button>
      <Button small needs="full" icon={RefreshCw} {...state(false)} onClick={() => indexing.mutate(false)}>
        {t('refresh')}
      </Button>
    </>
  );
  return (
    <Sheet>
      <Section title={t('theIndex')} action={actions}>
        <Loaded from={index}>
          {(view) =>
            view ? (
              <Index view={view} />
            ) : (
              <Card>
                <Unindexed folder={folder} />
              </Card>
            )
          }
        </Loaded>
      </Section>
      {!!index.data?.skipped_count && <LeftOut view={index.data} />}
      <Section title={t('learnings')}>
        <Loaded from={stats}>{(view) => <Stats view={view} />}</Loaded>
      </Section>
      <Transfers folder={folder} />
    </Sheet>
  );
}

function Index({ view }: { view: IndexView }): ReactNode {
  const [t, format] = [useT(), useFormat()];
  return (
    <>
      <Problems problems={view.warnings} />
      {view.pending > 0 && (
        <Note tone="accent" icon={RefreshCw}>
          {t('pending', { count: view.pending })}
        </Note>
      )}
      <Card>
        <Figures
          figures={[
            [t('files'), view.files],
            [t('only.tests'), view.tests],
            [t('only.docs'), view.docs],
            [t('symbols'), view.symbols],
            [t('passages'), view.vectors.total],
            [t('onDisk'), format.bytes(view.bytes)],
          ]}
        />
        <Vectors {...view.vectors} />
      </Card>
    </>
  );
}

function Vectors({ model, done, total }: VectorProgress): ReactNode {
  const [t, format] = [useT(), useFormat()];
  const progress = (label: string, part: number, whole: number, words: string) => (
    <span className={css.progress}>
      <span className="dim figures">{words}</span>
      <Gauge label={label} percent={whole ? (100 * part) / whole : 0} tone="accent" />
    </span>
  );
  const bytes = t('partOf', { part: format.bytes(model.received), whole: format.bytes(model.size) });
  const problem = model.problem && (
    <Note tone="warn" icon={TriangleAlert}>
      {model.problem}
    </Note>
  );
  return (
    <>
      <Line title={t('model')} text={t(`modelText.${model.state}`)} below={problem}>
        {model.state === 'downloading' && progress(t('model'), model.received, model.size, bytes)}
        <Badge tone={TONES[model.state]}>{t(`model.${model.state}`)}</Badge>
      </Line>
      {model.state !== 'off' && (
        <Line title={t('vectors')} text={t('vectorsText')}>
          {progress(t('vectors'), done, total, t('passagesDone', { done, total }))}
        </Line>
      )}
    </>
  );
}

function LeftOut({ view: { skipped, skipped_count } }: { view: IndexView }): ReactNode {
  const t = useT();
  return (
    <Section title={t('leftOut')} count={skipped_count}>
      <Rows items={skipped} empty={null}>
        {({ path, reason }) => (
          <Row key={path}>
            <PathName path={path} />
            <span className="spacer" />
            <Badge tone={reason === 'not-utf-8' || reason === 'unreadable' ? 'warn' : 'neutral'}>
              {t(`skip.${reason}`)}
            </Badge>
          </Row>
        )}
      </Rows>
      <Aside>
        {skipped_count > skipped.length && `${t('firstOnly', { count: skipped.length })} `}
        {t('leftOutText')}
      </Aside>
    </Section>
  );
}

function Stats({ view }: { view: MemoryView }): ReactNode {
  const [t, format] = [useT(), useFormat()];
  return (
    <>
      <Problems problems={view.warnings} />
      <Card>
        <Figures
          figures={[
            [t('scope.here'), view.total],
            [t('scope.stale'), view.stale],
            [t('reach.branch'), view.private],
            [t('unseen'), view.unseen],
            [t('withVectors'), view.with_vectors],
            [t('onDisk'), format.bytes(view.bytes)],
          ]}
        />
      </Card>
    </>
  );
}
