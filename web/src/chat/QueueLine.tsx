// A message that waits for its turn.

import { CornerDownRight, Paperclip } from 'lucide-react';
import type { ReactNode } from 'react';

export function QueueLine({
  text,
  files,
  children,
}: {
  text: string;
  files: number;
  children: ReactNode;
}): ReactNode {
  return (
    <li>
      <CornerDownRight className="dim" />
      <span className="truncate spacer">{text.slice(0, 400)}</span>
      {files > 0 && (
        <span className="dim figures">
          <Paperclip /> {files}
        </span>
      )}
      {children}
    </li>
  );
}
