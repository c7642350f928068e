// The diffs of some of a place's projects, without the tree and the bars of its review.

import { FileDiff } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { PlaceId, ProjectChanges } from '../protocol/generated';
import { Empty, Loaded } from '../ui/States';
import css from './Changes.module.css';
import { DiffList } from './DiffList';
import { useT } from './messages';
import { createReview, ReviewContext } from './review';
import { useChanges } from './useChanges';
import { useListing } from './useListing';

/** It fills its parent. */
export function ProjectDiffs({ of, names }: { of: PlaceId; names: string[] }): ReactNode {
  const review = useMemo(() => createReview(of), [of]);
  const changes = useChanges(of);
  const [all, wanted] = [changes.data, names.join('\0')];
  const projects = useMemo(
    () => all?.filter(({ project }) => wanted.split('\0').includes(project)),
    [all, wanted],
  );
  return (
    <ReviewContext key={of} value={review}>
      <div className={css.frame}>
        <Loaded from={changes}>{() => projects && <List projects={projects} />}</Loaded>
      </div>
    </ReviewContext>
  );
}

function List({ projects }: { projects: ProjectChanges[] }): ReactNode {
  const t = useT();
  const listing = useListing(projects, { isPart: true });
  if (projects.every((it) => it.file_count === 0 && !it.problem))
    return <Empty icon={FileDiff} title={t('none')} />;
  return <DiffList listing={listing} />;
}
