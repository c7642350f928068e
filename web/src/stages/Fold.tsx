// A line of a gate's card that unfolds.

import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import css from './StageGate.module.css';

interface Props {
  title: string;
  /** Dim words after the title, while it is folded. */
  detail?: string;
  marks?: ReactNode;
  /** Beside the line, and no part of its button. */
  action?: ReactNode;
  children: ReactNode;
}

export function Fold({ title, detail, marks, action, children }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <div className={css.fold}>
      <div className={css.line}>
        <button type="button" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          <ChevronRight />
          <strong className="truncate">{title}</strong>
          {marks}
          {!isOpen && <span className="dim truncate spacer">{detail?.slice(0, 200)}</span>}
        </button>
        {action}
      </div>
      {isOpen && <div className={css.inside}>{children}</div>}
    </div>
  );
}
