// The changed files as a tree, which follows the list beside it.

import { Check, Flag, MessageSquare } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useCommon } from '../i18n/common';
import { SearchField } from '../ui/Field';
import { Empty } from '../ui/States';
import css from './Changes.module.css';
import { branchesOf, type Entry } from './entries';
import { toneOf } from './findings';
import { KindMark } from './marks';
import { useT } from './messages';
import { isViewed, useReview, useReviewState, viewedMarks } from './review';
import { toggled, Tree } from './Tree';
import type { Listing } from './useListing';

interface Props {
  listing: Listing;
  filter: string;
  onFilter: (filter: string) => void;
  onChoose: (entry: Entry) => void;
}

export function ChangeTree({ listing, filter, onFilter, onChoose }: Props): ReactNode {
  const { groups, comments, findings } = listing;
  const [t, common] = [useT(), useCommon()];
  const [marks] = viewedMarks.useRecord(useReview().of);
  const current = useReviewState((state) => state.current);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const branches = useMemo(() => branchesOf(groups, closed), [groups, closed]);
  const search = (text: string) => {
    if (closed.size > 0) setClosed(new Set());
    onFilter(text);
  };
  const detail = (entry: Entry) => {
    const count = comments.get(entry.id)?.filter(({ text }) => text).length;
    const found = findings.get(entry.id);
    const { added, removed } = entry.file;
    return (
      <span className={css.detail}>
        {found && (
          <span role="img" aria-label={t('findings', { count: found.length })} data-tone={toneOf(found)}>
            <Flag />
            {found.length}
          </span>
        )}
        {!!count && (
          <span role="img" aria-label={t('comments', { count })}>
            <MessageSquare />
            {count}
          </span>
        )}
        {!!added && <span data-tone="good">+{added}</span>}
        {!!removed && <span data-tone="bad">−{removed}</span>}
        {isViewed(marks, entry) && <Check role="img" aria-label={t('viewed')} data-tone="accent" />}
      </span>
    );
  };
  return (
    <div className={css.side}>
      <SearchField label={t('filter')} value={filter} onChange={search} className={css.search} />
      {branches.length === 0 ? (
        <Empty small title={filter ? common('noMatch') : t('none')} />
      ) : (
        <Tree
          label={t('changedFiles')}
          items={branches}
          selected={current}
          isOpen={({ id, entry }) => (entry ? undefined : !closed.has(id))}
          onToggle={({ id }) => setClosed(toggled(closed, id))}
          onChoose={({ entry }) => entry && onChoose(entry)}
          icon={({ entry }) => entry && <KindMark kind={entry.file.kind} />}
          detail={({ entry }) => entry && detail(entry)}
        />
      )}
    </div>
  );
}
