// How a file is named and marked, in trees and headers alike.

import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { visible } from '../code/text';
import type { ChangeKind } from '../protocol/generated';
import css from './Changes.module.css';
import { useT } from './messages';

const KINDS = {
  added: [SquarePlus, 'good'],
  modified: [SquareDot, 'warn'],
  deleted: [SquareMinus, 'bad'],
  renamed: [SquareArrowRight, 'accent'],
} as const;

export function KindMark({ kind }: { kind: ChangeKind }): ReactNode {
  const t = useT();
  const [Icon, tone] = KINDS[kind];
  return <Icon role="img" aria-label={t(`kind.${kind}`)} data-tone={tone} className={css.kind} />;
}

/** Short of room, its folders give way before its name. */
export function PathName({ path }: { path: string }): ReactNode {
  const name = path.lastIndexOf('/') + 1;
  return (
    <span className={css.path} title={visible(path)}>
      <span className="dim truncate">{visible(path.slice(0, name))}</span>
      <span className="truncate">{visible(path.slice(name))}</span>
    </span>
  );
}
