// What stands in for a file's lines: before they come, and when it has none to show.

import { lazy, type ReactNode, Suspense } from 'react';
import { visible } from '../code/text';
import { useFormat } from '../i18n/format';
import { Failure, Loading } from '../ui/States';
import css from './Diff.module.css';
import type { Entry } from './entries';
import { useT } from './messages';
import { useReview } from './review';
import type { Fetched } from './rows';
import { forget } from './useDiffs';

const Pictures = lazy(() => import('./Pictures').then((it) => ({ default: it.Pictures })));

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
        <Suspense fallback={<Loading rows={4} />}>
          <Pictures key={fetched.version} entry={entry} />
        </Suspense>
      );
  }
}
