// The whole of a chat takes files that are dropped on it.

import { Paperclip } from 'lucide-react';
import { type DragEvent, type ReactNode, useState } from 'react';
import css from './Chat.module.css';
import { useT } from './messages';
import { attach } from './uploads';

/** Without a `draft` to put them in, it takes none. */
export function DropZone({ draft, children }: { draft: string | null; children: ReactNode }): ReactNode {
  const t = useT();
  const [isOver, setIsOver] = useState(false);
  const takes = (event: DragEvent) => {
    const hasFiles = !!draft && event.dataTransfer.types.includes('Files');
    if (hasFiles) event.preventDefault();
    return hasFiles;
  };
  return (
    <div
      className={css.chat}
      onDragOver={(event) => setIsOver(takes(event))}
      onDrop={(event) => {
        setIsOver(false);
        if (draft && takes(event)) attach(draft, event.dataTransfer.files);
      }}
    >
      {children}
      {isOver && (
        <div className={css.drop} onDragLeave={() => setIsOver(false)}>
          <Paperclip />
          {t('drop')}
        </div>
      )}
    </div>
  );
}
