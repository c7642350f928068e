// The review of a place's changes: a tree of its files beside all of their diffs.

import { ArrowDown, ArrowUp, Eye, FileDiff, MessageSquarePlus, SearchX } from 'lucide-react';
import { type ReactNode, useDeferredValue, useMemo, useRef, useState } from 'react';
import { useSearchParams } from 'wouter';
import { useCommands } from '../app/commands';
import { useCommon } from '../i18n/common';
import type { PlaceId, ProjectChanges } from '../protocol/generated';
import { usePhone } from '../state/preferences';
import { Button } from '../ui/Button';
import { Split } from '../ui/Split';
import { Empty, Failure, Loaded } from '../ui/States';
import css from './Changes.module.css';
import { ChangeTree } from './ChangeTree';
import { useAllComments } from './comments';
import { DiffList, type DiffListHandle, type Target } from './DiffList';
import { type Entry, filtered, groupsOf, idOf } from './entries';
import type { Comment } from './feedback';
import { useT } from './messages';
import {
  createReview,
  fold,
  isViewed,
  markViewed,
  ReviewContext,
  useReview,
  useReviewState,
  viewedMarks,
} from './review';
import { layOut } from './rows';
import { SendBar } from './SendBar';
import { diffStyle, Toolbar } from './Toolbar';
import { useChanges } from './useChanges';
import { useFollowing } from './useDiffs';

/** It fills a Page. `?project=&path=` in the address names a file to go to. */
export function Changes({ of }: { of: PlaceId }): ReactNode {
  const changes = useChanges(of);
  const review = useMemo(() => createReview(of), [of]);
  return (
    <ReviewContext key={of} value={review}>
      <div className={css.frame}>
        {changes.data && changes.error && <Failure error={changes.error} retry={changes.refetch} />}
        {changes.data ? <Review projects={changes.data} /> : <Loaded from={changes}>{() => null}</Loaded>}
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
  const fetched = useReviewState((state) => state.fetched);
  const revealed = useReviewState((state) => state.revealed);
  const folds = useReviewState((state) => state.folds);
  const written = useAllComments(review.of);

  const all = useMemo(() => groupsOf(projects), [projects]);
  const entries = useMemo(() => all.flatMap((group) => group.entries), [all]);
  const byId = useMemo(() => new Map(entries.map((entry) => [entry.id, entry])), [entries]);
  const words = useDeferredValue(filter);
  const groups = useMemo(() => filtered(all, words), [all, words]);
  const listed = useMemo(() => groups.flatMap((group) => group.entries), [groups]);
  const open = useMemo(
    () =>
      listed.filter((entry) => {
        const own = folds.get(entry.id);
        return !(own?.version === entry.file.version ? own.folded : isViewed(marks, entry));
      }),
    [listed, folds, marks],
  );
  const { comments, commented, strays } = useMemo(() => {
    const comments = Map.groupBy(written, ({ project, path }) => idOf(project, path));
    const [commented, strays] = [[] as [Entry, Comment[]][], [] as Comment[][]];
    for (const [id, its] of comments) {
      const entry = byId.get(id);
      if (entry) commented.push([entry, its]);
      else strays.push(its);
    }
    return { comments, commented, strays };
  }, [written, byId]);
  const layout = useMemo(() => {
    const unfolded = new Set(open);
    return layOut(groups, strays, {
      split,
      fetched,
      revealed,
      comments,
      isFolded: (it) => !unfolded.has(it),
    });
  }, [groups, strays, split, fetched, revealed, comments, open]);
  useFollowing(review, all, byId);

  const [address] = useSearchParams();
  const linked = idOf(address.get('project') ?? projects[0]?.project ?? '', address.get('path') ?? '');
  const [target, setTarget] = useState<Target>();
  const [followed, setFollowed] = useState<string>();
  if (linked !== followed) {
    setFollowed(linked);
    if (address.has('path')) setTarget({ owner: linked });
  }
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
    <ChangeTree
      groups={groups}
      comments={comments}
      filter={filter}
      onFilter={setFilter}
      onChoose={({ id }) => go(id)}
    />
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
      <DiffList ref={list} target={target} layout={layout} open={open} commented={commented} />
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
      <SendBar onShow={showComment} />
    </>
  );
}
