// The files of a draft, and those on their way to it.

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { baseName } from '../i18n/format';
import { Attachment } from '../transcript/Attachment';
import { Spinner } from '../ui/Status';
import css from './Composer.module.css';
import { changeDraft } from './drafts';
import { useT } from './messages';
import { cancelUpload, type Upload } from './uploads';

export function Files({
  draft,
  files,
  uploads,
}: {
  draft: string;
  files: string[];
  uploads: Upload[];
}): ReactNode {
  const t = useT();
  if (files.length + uploads.length === 0) return null;
  const remover = (name: string, remove: () => void) => (
    <button type="button" className={css.remove} aria-label={t('removeFile', { name })} onClick={remove}>
      <X />
    </button>
  );
  return (
    <ul className={css.files} aria-label={t('attachments')}>
      {files.map((path) => (
        <li key={path}>
          <Attachment path={path} />
          {remover(baseName(path), () =>
            changeDraft(draft, () => ({ files: files.filter((it) => it !== path) })),
          )}
        </li>
      ))}
      {uploads.map((upload) => (
        <li key={upload.id} className={css.upload}>
          <Spinner />
          <span className="truncate">{upload.name}</span>
          {remover(upload.name, () => cancelUpload(upload))}
        </li>
      ))}
    </ul>
  );
}
