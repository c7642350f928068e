// The changed files as a tree, which follows the list beside it.

import { Check, MessageSquare } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useCommon } from '../i18n/common';
import { SearchField } from '../ui/Field';
import { Empty } from '../ui/States';
import css from './Changes.module.css';
import { branchesOf, type Entry, type Group } from './entries';
import type { Comment } from './feedback';
import { KindMark } from './marks';
import { useT } from './messages';
import { isViewed, useReview, useReviewState, viewedMarks } from './review';
import { toggled, Tree } from './Tree';

interface Props {
  groups: Group[];
  comments: ReadonlyMap<string, Comment[]>;
  filter: string;
  onFilter: (filter: string) => void;
  onChoose: (entry: Entry) => void;
}

export function ChangeTree({ groups, comments, filter, onFilter, onChoose }: Props): ReactNode {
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
    const { added, removed } = entry.file;
    return (
      <span className={css.detail}>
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
