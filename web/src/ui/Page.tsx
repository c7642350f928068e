// The frame of a page: where it is, its sections and its actions; and the lists within one.

import clsx from 'clsx';
import { ChevronRight, PanelLeft } from 'lucide-react';
import { type ComponentProps, createContext, Fragment, type ReactNode, use, useEffect, useId } from 'react';
import { Link, useLocation } from 'wouter';
import { create } from 'zustand';
import { useCommon } from '../i18n/common';
import { prefer, usePreferences } from '../state/preferences';
import { IconButton } from './Button';
import css from './Page.module.css';

export interface Destination {
  label: string;
  href: string;
}

interface Props {
  title: string;
  /** What it is inside. */
  crumbs?: Destination[];
  /** Marks after the title. */
  badges?: ReactNode;
  /** The one whose address is the present one shows as chosen. */
  tabs?: (Destination & { count?: number })[];
  actions?: ReactNode;
  /** They fill the rest of the page, as a column that does not scroll. `Sheet` is one that does. */
  children: ReactNode;
}

export const usePageTitle = create<string>(() => '');

/** What stands before the title in place of the crumbs: the phone app's way back. */
export const PageLead = createContext<ReactNode>(null);

export function Page({ title, crumbs = [], badges, tabs, actions, children }: Props): ReactNode {
  const t = useCommon();
  const [path] = useLocation();
  const sidebar = usePreferences((all) => all.sidebar);
  const lead = use(PageLead);
  useEffect(() => usePageTitle.setState(title, true), [title]);
  return (
    <div className={css.page}>
      <div className={css.bar}>
        {!sidebar && (
          <IconButton
            className="wide-only"
            icon={PanelLeft}
            label={t('toggleSidebar')}
            keys="$mod+b"
            onClick={() => prefer({ sidebar: true })}
          />
        )}
        {lead}
        <div className={css.place}>
          {!lead &&
            crumbs.map(({ label, href }) => (
              <Fragment key={href}>
                <Link href={href} className={clsx(css.crumb, 'truncate')}>
                  {label}
                </Link>
                <ChevronRight className="dim" />
              </Fragment>
            ))}
          <h1 className="truncate" title={title}>
            {title}
          </h1>
          {badges}
        </div>
        {tabs && (
          <nav className={css.tabs} aria-label={t('sections')}>
            {tabs.map(({ label, href, count }) => (
              <Link key={href} href={href} aria-current={href.split('?')[0] === path ? 'page' : undefined}>
                {label}
                {!!count && <span className="figures">{count}</span>}
              </Link>
            ))}
          </nav>
        )}
        <div className={css.actions}>{actions}</div>
      </div>
      <div className={css.content}>{children}</div>
    </div>
  );
}

/** A centred column that scrolls. */
export function Sheet({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className={css.scroller}>
      <div className={css.sheet}>{children}</div>
    </div>
  );
}

export function Section({
  title,
  count,
  action,
  children,
}: {
  title: string;
  count?: number;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <section className={css.section} aria-labelledby={id}>
      <div className={css.heading}>
        <h2 id={id}>{title}</h2>
        {!!count && <span className="dim figures">{count}</span>}
        <span className="spacer" />
        {action}
      </div>
      {children}
    </section>
  );
}

/** A bordered box, with a rule between its children. */
export function Card({ className, ...rest }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx(css.card, className)} {...rest} />;
}

/** A line of a list. With `href` it is a link, which J and K reach. */
export function Row({
  href,
  className,
  children,
}: {
  href?: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const classes = clsx(css.row, className);
  return href ? (
    <Link href={href} className={classes} data-stop>
      {children}
    </Link>
  ) : (
    <div className={classes}>{children}</div>
  );
}
