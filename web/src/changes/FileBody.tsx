// What stands in for a file's lines: before they come, and when it has none to show.

import type { ReactNode } from 'react';
import { visible } from '../code/text';
import { useFormat } from '../i18n/format';
import { useCall } from '../protocol/queries';
import { Failure, Loaded, Loading } from '../ui/States';
import css from './Diff.module.css';
import type { Entry } from './entries';
import type { Side } from './feedback';
import { useT } from './messages';
import { Picture } from './Picture';
import { useReview } from './review';
import type { Fetched } from './rows';
import { forget } from './useDiffs';

const PICTURE = /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i;

export function FileBody({ entry, fetched }: { entry: Entry; fetched?: Fetched }): ReactNode {
  const t = useT();
  const format = useFormat();
  const review = useReview();
  const { kind, path, from } = entry.file;
  const say = (text: string) => <p className={css.body}>{text}</p>;
  switch (fetched?.type) {
    case undefined:
      return <Loading rows={4} />;
    case 'failed':
      return (
        <div className={css.body}>
          <Failure error={fetched.error} retry={() => forget(review, entry.id)} />
        </div>
      );
    case 'too_large':
      return say(t('tooLarge', { size: format.bytes(fetched.limit) }));
    case 'text':
      if (from) return say(t('onlyRenamed', { from: visible(from) }));
      return say(t(kind === 'modified' ? 'onlyMode' : 'emptyFile'));
    case 'binary':
      if (!PICTURE.test(path)) return say(t('binary'));
      return (
        <div className={css.pictures}>
          {kind !== 'added' && <Version key={`old${fetched.version}`} entry={entry} side="old" />}
          {kind !== 'deleted' && <Version key={`new${fetched.version}`} entry={entry} side="new" />}
        </div>
      );
  }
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
