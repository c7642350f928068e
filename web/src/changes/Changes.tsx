// The review of a place's changes: a tree of its files beside all of their diffs.

import { ArrowDown, ArrowUp, Eye, FileDiff, MessageSquarePlus, SearchX } from 'lucide-react';
import {
  lazy,
  type ReactNode,
  Suspense,
  useDeferredValue,
  useEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { useSearchParams } from 'wouter';
import { useCommands } from '../app/commands';
import { useCommon } from '../i18n/common';
import type { PlaceId, ProjectChanges } from '../protocol/generated';
import { useRun } from '../protocol/watches';
import { usePhone } from '../state/preferences';
import { Button } from '../ui/Button';
import { Split } from '../ui/Split';
import { Empty, Failure, Loaded } from '../ui/States';
import css from './Changes.module.css';
import { ChangeTree } from './ChangeTree';
import { DiffList, type DiffListHandle, type Target } from './DiffList';
import { idOf } from './entries';
import type { Comment } from './feedback';
import { useT } from './messages';
import { createReview, fold, isViewed, markViewed, ReviewContext, useReview, viewedMarks } from './review';
import { findingKey } from './rows';
import { diffStyle, Toolbar } from './Toolbar';
import { useChanges } from './useChanges';
import { useFollowing } from './useDiffs';
import { useListing } from './useListing';

const SendBar = lazy(() => import('./SendBar').then((it) => ({ default: it.SendBar })));

/** It fills a Page. `?project=&path=` in the address names a file to go to, and `&finding=` a finding in it. */
export function Changes({ of }: { of: PlaceId }): ReactNode {
  const changes = useChanges(of);
  const review = useMemo(() => createReview(of), [of]);
  const entrants = useRun(of.startsWith('r') ? of : null).data?.entrants;
  const winners = entrants?.find(({ won }) => won)?.projects.join('\0');
  const projects = useMemo(() => {
    const hasWon = ({ project }: ProjectChanges) => Number(!!winners?.split('\0').includes(project));
    return changes.data?.toSorted((a, b) => hasWon(b) - hasWon(a));
  }, [changes.data, winners]);
  return (
    <ReviewContext key={of} value={review}>
      <div className={css.frame}>
        {changes.data && changes.error && <Failure error={changes.error} retry={changes.refetch} />}
        {projects ? <Review projects={projects} /> : <Loaded from={changes}>{() => null}</Loaded>}
      </div>
    </ReviewContext>
  );
}

function Review({ projects }: { projects: ProjectChanges[] }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const review = useReview();
  const phone = usePhone();
  const list = useRef<DiffListHandle>(null);
  const [filter, setFilter] = useState('');
  const [treeChoice, setTreeChoice] = useState<boolean>();
  const split = diffStyle.useRecord('all')[0] === 'split' && !phone;
  const [marks] = viewedMarks.useRecord(review.of);
  const listing = useListing(projects, { filter: useDeferredValue(filter), split });
  const { all, entries, byId, listed, comments, findings, strays } = listing;
  useFollowing(review, all, byId);
  // It loads when there is something to send, and stays to see the sending through.
  const [hasBar, setHasBar] = useState(false);
  if (!hasBar && comments.size + findings.size > 0) setHasBar(true);

  const [address] = useSearchParams();
  const linked = idOf(address.get('project') ?? projects[0]?.project ?? '', address.get('path') ?? '');
  const finding = address.get('finding');
  const [target, setTarget] = useState<Target>();
  const [followed, setFollowed] = useState<string>();
  if (`${linked}\0${finding}` !== followed) {
    setFollowed(`${linked}\0${finding}`);
    if (address.has('path')) setTarget({ owner: linked, key: finding ? findingKey(finding) : undefined });
  }
  const withFinding = finding ? byId.get(linked) : undefined;
  useEffect(() => {
    if (withFinding && !review.getState().folds.has(withFinding.id)) fold(review, [withFinding], false);
  }, [review, withFinding]);
  const go = (owner: string, key?: string) => {
    if (phone) setTreeChoice(false);
    review.setState({ current: owner });
    setTarget({ owner, key });
  };
  const showComment = ({ project, path, id }: Comment) => {
    const entry = byId.get(idOf(project, path));
    if (entry) fold(review, [entry], false);
    setFilter('');
    go(idOf(project, path), id);
  };
  const position = () => listed.findIndex(({ id }) => id === review.getState().current);
  const step = (by: number) => {
    const entry = listed[position() + by];
    if (entry) go(entry.id);
    list.current?.focus();
  };
  const toggleViewed = () => {
    const entry = listed[position()];
    if (!entry) return;
    markViewed(review, entry, !isViewed(marks, entry));
    if (!isViewed(marks, entry)) step(1);
  };
  useCommands(
    listed.length === 0
      ? []
      : [
          { label: t('nextFile'), icon: ArrowDown, keys: 'n', run: () => step(1) },
          { label: t('previousFile'), icon: ArrowUp, keys: 'p', run: () => step(-1) },
          { label: t('toggleViewed'), icon: Eye, keys: 'v', run: toggleViewed },
          { label: t('toLines'), icon: MessageSquarePlus, keys: 'l', run: () => list.current?.focusLines() },
        ],
  );

  const hasTree = entries.length > 0 && (treeChoice ?? !phone);
  const tree = hasTree && (
    <ChangeTree listing={listing} filter={filter} onFilter={setFilter} onChoose={({ id }) => go(id)} />
  );
  const isClean = projects.every((it) => it.file_count === 0 && !it.problem && it.left_out.length === 0);
  const diffs =
    isClean && strays.length === 0 ? (
      <Empty icon={FileDiff} title={t('none')}>
        {t('noneText')}
      </Empty>
    ) : listed.length === 0 && entries.length > 0 ? (
      <Empty
        icon={SearchX}
        title={common('noMatch')}
        action={<Button onClick={() => setFilter('')}>{t('clearFilter')}</Button>}
      />
    ) : (
      <DiffList ref={list} target={target} listing={listing} />
    );
  return (
    <>
      <Toolbar
        projects={projects}
        entries={entries}
        hasTree={hasTree}
        onTree={() => setTreeChoice(!hasTree)}
      />
      <div className={css.panes}>
        <Split id="changes" label={t('resizeTree')} edge="left" sizes={[260, 160, 520]} side={!phone && tree}>
          <div className={css.frame} inert={phone && hasTree}>
            {diffs}
          </div>
        </Split>
        {phone && tree && <div className={css.cover}>{tree}</div>}
      </div>
      <Suspense>{hasBar && <SendBar onShow={showComment} />}</Suspense>
    </>
  );
}
