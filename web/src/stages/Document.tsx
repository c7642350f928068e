// One of a run's documents, as later agents get it.

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Prose } from '../gates/Prose';
import { call } from '../protocol/client';
import type { DocumentView } from '../protocol/generated';
import { CopyButton } from '../ui/Button';
import { Loaded } from '../ui/States';
import { OpenInEditor } from '../workspaces/OpenInEditor';
import { useT } from './messages';
import css from './Stages.module.css';

export function Document({ run, document }: { run: string; document: DocumentView }): ReactNode {
  const t = useT();
  const { path, file, digest, sealed } = document;
  const text = useQuery({
    queryKey: ['run/document', run, path, digest],
    queryFn: ({ signal }) => call('run/document', { run, path }, signal),
    placeholderData: keepPreviousData,
    // The person may be back from editing it.
    refetchOnWindowFocus: !sealed,
  });
  return (
    <div className={css.document} role="group" aria-label={path} tabIndex={0}>
      <div className={css.about}>
        <span className="spacer">
          <code>{path}</code> · {t(sealed ? 'sealed' : 'unsealed')}
        </span>
        {text.data && <CopyButton text={text.data} label={t('copyDocument')} />}
        {!sealed && <OpenInEditor path={file} />}
      </div>
      <Loaded from={text} rows={6}>
        {(text) => <Prose text={text} />}
      </Loaded>
    </div>
  );
}
