// A line that unfolds. What is inside is not drawn, or loaded, until then.

import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import css from './Fold.module.css';

interface Props {
  title: ReactNode;
  /** Before the title. */
  lead?: ReactNode;
  /** Dim words after the title, while it is folded. */
  detail?: string;
  marks?: ReactNode;
  /** Beside the line, and no part of its button. */
  action?: ReactNode;
  /** For a line of a card. It has no border of its own, and its title wraps. */
  row?: boolean;
  /** J and K reach it. */
  stop?: boolean;
  /** Holds until the person folds or unfolds it. */
  open?: boolean;
  children: ReactNode;
}

export function Fold({
  title,
  lead,
  detail,
  marks,
  action,
  row,
  stop,
  open = false,
  children,
}: Props): ReactNode {
  const [chosen, choose] = useState<boolean | null>(null);
  const isOpen = chosen ?? open;
  const words = (
    <>
      <strong className={row ? undefined : 'truncate'}>{title}</strong>
      {marks}
      {!isOpen && detail && <span className="dim truncate spacer">{detail.slice(0, 200)}</span>}
    </>
  );
  return (
    <div className={row ? css.row : css.fold}>
      <div className={css.line}>
        <button type="button" aria-expanded={isOpen} data-stop={stop} onClick={() => choose(!isOpen)}>
          <ChevronRight />
          {lead}
          {row ? <span className={css.words}>{words}</span> : words}
        </button>
        {action}
      </div>
      {isOpen && <div className={css.inside}>{children}</div>}
    </div>
  );
}
