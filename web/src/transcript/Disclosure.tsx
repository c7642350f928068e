// A line that unfolds. It stays unfolded while it is scrolled out of the page.

import { ChevronRight, type LucideIcon } from 'lucide-react';
import { createContext, type ReactNode, use, useState } from 'react';
import css from './Transcript.module.css';

export const Unfolded = createContext(new Set<string>());

interface Props {
  id: string;
  icon: LucideIcon;
  title: ReactNode;
  /** Dim words after the title, while it is folded. */
  detail?: string;
  marks?: ReactNode;
  /** Without them, it is only a line. */
  children?: ReactNode;
}

export function Disclosure({ id, icon: Icon, title, detail, marks, children }: Props): ReactNode {
  const unfolded = use(Unfolded);
  const [isOpen, setIsOpen] = useState(unfolded.has(id));
  const toggle = () => {
    if (!unfolded.delete(id)) unfolded.add(id);
    setIsOpen(!isOpen);
  };
  const line = (
    <>
      <Icon />
      <span className={detail ? undefined : 'truncate'}>{title}</span>
      {detail && !isOpen && <span className="truncate dim">{detail}</span>}
      {marks}
    </>
  );
  if (!children) return <div className={css.line}>{line}</div>;
  return (
    <>
      <button type="button" className={css.line} aria-expanded={isOpen} onClick={toggle}>
        {line}
        <ChevronRight className={css.chevron} />
      </button>
      {isOpen && children}
    </>
  );
}
