// The button that names the present host, and opens the list of all.

import clsx from 'clsx';
import { ChevronsUpDown, Lock, Server } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Boundary } from '../app/Boundary';
import { useConnection } from '../protocol/client';
import { useT as useStatusWords } from '../status/messages';
import { Popover } from '../ui/Menu';
import { Loading } from '../ui/States';
import { isAway, may, useHost } from './here';
import { useT } from './messages';
import css from './Switch.module.css';

const HostList = lazy(async () => ({ default: (await import('./HostList')).HostList }));

export function HostSwitch({ className }: { className?: string }): ReactNode {
  const [t, statusWords, host] = [useT(), useStatusWords(), useHost()];
  const status = useConnection((it) => it.status);
  const route = isAway && status === 'open' && host?.route;
  const trigger = (
    <button type="button" className={clsx(css.switch, className)} data-away={isAway}>
      {isAway && <Server />}
      <span className="unseen">{t('hosts')}: </span>
      <strong className="truncate">{isAway ? host?.name : t('own')}</strong>
      <span className={css.dot} data-tone={status === 'open' ? 'good' : 'warn'} />
      <span>{route ? t(`route.${route}`) : statusWords(`link.${status}`)}</span>
      {host && status === 'open' && !may('full') && (
        <>
          <Lock />
          {t(`rights.${host.rights}`)}
        </>
      )}
      <ChevronsUpDown />
    </button>
  );
  return (
    <Popover label={t('hosts')} align="start" trigger={trigger}>
      <div className={css.panel}>
        <Boundary fallback={<Loading rows={2} />}>
          <HostList />
        </Boundary>
      </div>
    </Popover>
  );
}
