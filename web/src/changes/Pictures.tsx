// A changed picture, before and after.

import type { ReactNode } from 'react';
import { useCall } from '../protocol/queries';
import { Loaded } from '../ui/States';
import css from './Diff.module.css';
import type { Entry } from './entries';
import type { Side } from './feedback';
import { useT } from './messages';
import { Picture } from './Picture';
import { useReview } from './review';

export function Pictures({ entry }: { entry: Entry }): ReactNode {
  const { kind } = entry.file;
  return (
    <div className={css.pictures}>
      {kind !== 'added' && <Version entry={entry} side="old" />}
      {kind !== 'deleted' && <Version entry={entry} side="new" />}
    </div>
  );
}

function Version({ entry: { project, file }, side }: { entry: Entry; side: Side }): ReactNode {
  const t = useT();
  const [tree, path] = side === 'old' ? [project.from, file.from ?? file.path] : [project.to, file.path];
  const params = { of: useReview().of, project: project.project, path, tree };
  const read = useCall('file/read', params, { staleTime: Infinity, placeholderData: (last) => last });
  return (
    <div data-tone={side === 'old' ? 'bad' : 'good'}>
      <Loaded from={read}>
        {(content) =>
          content.type === 'image' ? (
            <Picture label={t(side)} source={`data:${content.media_type};base64,${content.base64}`} />
          ) : (
            <p className={css.body}>{t('binary')}</p>
          )
        }
      </Loaded>
    </div>
  );
}
