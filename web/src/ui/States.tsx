// What stands in for a list that is empty, on its way, or not to be had.

import clsx from 'clsx';
import { type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Limited } from '../hosts/Limited';
import { useCommon } from '../i18n/common';
import type { Loadable } from '../protocol/watches';
import { Button } from './Button';
import css from './States.module.css';
import { Note } from './Status';
import { explain, isBeyondRights } from './toast';

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  /** One line, for a list among others. */
  small?: boolean;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, small, action, children }: EmptyProps): ReactNode {
  return (
    <div className={clsx(css.empty, small && css.small)}>
      {Icon && <Icon />}
      <p className={css.title}>{title}</p>
      {children && <div className={css.text}>{children}</div>}
      {action && <div className={css.action}>{action}</div>}
    </div>
  );
}

/** It fades in late, so that a quick answer shows no flash. */
export function Loading({ rows = 3 }: { rows?: number }): ReactNode {
  const t = useCommon();
  return (
    <div role="status" aria-label={t('loading')} className={css.loading}>
      {Array.from({ length: rows }, (_, index) => (
        <span key={index} />
      ))}
    </div>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => unknown }): ReactNode {
  const t = useCommon();
  if (isBeyondRights(error)) return <Limited />;
  const { title, cause, hint } = explain(error);
  const action = retry && (
    <Button small onClick={() => void retry()}>
      {t('retry')}
    </Button>
  );
  return (
    <Note tone="bad" icon={TriangleAlert} action={action}>
      <p className={css.title}>{title}</p>
      <p>{cause}</p>
      {hint && <p className="dim">{hint}</p>}
    </Note>
  );
}

/** Shows a query's or a watch's data once it is there. */
export function Loaded<T>({
  from,
  rows,
  children,
}: {
  from: Loadable<T>;
  rows?: number;
  children: (data: T) => ReactNode;
}): ReactNode {
  if (from.error) {
    return (
      <div className={css.failed}>
        <Failure error={from.error} retry={from.refetch} />
      </div>
    );
  }
  return from.data === undefined ? <Loading rows={rows} /> : children(from.data);
}
