// A file that goes with a message. An image shows as a thumbnail, which opens it.

import { File } from 'lucide-react';
import type { ReactNode } from 'react';
import { baseName } from '../i18n/format';
import { useCall } from '../protocol/queries';
import { Dialog, show } from '../ui/Dialog';
import css from './Turn.module.css';

export function Attachment({ path }: { path: string }): ReactNode {
  const name = baseName(path);
  const isImage = /\.(png|jpe?g|gif|webp)$/i.test(name);
  const { data, isLoading } = useCall(
    'attachment/read',
    { path },
    { enabled: isImage, staleTime: Infinity, gcTime: 10_000 },
  );
  if (isLoading) return <span className={css.thumbnail} />;
  if (data?.type !== 'image') {
    return (
      <span className={css.file} title={name}>
        <File />
        <span className="truncate">{name}</span>
      </span>
    );
  }
  const image = <img src={`data:${data.media_type};base64,${data.base64}`} alt={name} />;
  const open = () =>
    show((close) => (
      <Dialog title={name} wide onClose={close}>
        <div className={css.picture} tabIndex={0}>
          {image}
        </div>
      </Dialog>
    ));
  return (
    <button type="button" className={css.thumbnail} title={name} onClick={() => void open()}>
      {image}
    </button>
  );
}
