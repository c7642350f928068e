// Every host with its state, its route and what waits there.

import { Check, KeyRound, Laptop, Pencil, Plus, Server, SquareTerminal, Trash2 } from 'lucide-react';
import { Popover as Floating } from 'radix-ui';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useCommon } from '../i18n/common';
import { currentHost, isPhone, type KnownHost, switchHost, useHosts } from '../remote/hosts';
import { Button } from '../ui/Button';
import { Menu, MenuItem } from '../ui/Menu';
import { Badge } from '../ui/Status';
import { add, remove, rename, setSsh } from './actions';
import { useAllGates } from './gates';
import { may, nameOf } from './here';
import css from './hosts.module.css';
import { useT } from './messages';
import { HostState } from './parts';
import { useWords } from './words';

export function HostList(): ReactNode {
  const [t, words] = [useT(), useWords()];
  const [hosts, gates] = [useHosts((it) => it.hosts), useAllGates()];
  return (
    <>
      <header className={css.header}>
        <h2>{t('hosts')}</h2>
        {(isPhone || may('full')) && (
          <Floating.Close asChild>
            <Link href={isPhone ? '/hosts' : '/settings/remote'}>
              {words(isPhone ? 'manage' : 'pairDevice')}
            </Link>
          </Floating.Close>
        )}
      </header>
      <ul className={css.hosts}>
        {hosts.map((host) => (
          <Host key={host.key} host={host} waiting={gates.filter((it) => it.host.key === host.key).length} />
        ))}
      </ul>
      <footer className={css.footer}>
        <Floating.Close asChild>
          <Button small icon={Plus} onClick={() => void add()}>
            {t('add')}
          </Button>
        </Floating.Close>
        {hosts.length < 2 && <small className="dim">{words('none')}</small>}
      </footer>
    </>
  );
}

function Host({ host, waiting }: { host: KnownHost; waiting: number }): ReactNode {
  const [words, common] = [useWords(), useCommon()];
  const [name, isPresent] = [nameOf(host), host.key === currentHost];
  return (
    <li aria-label={name}>
      <Floating.Close
        className={css.host}
        aria-current={isPresent || undefined}
        onClick={() => isPresent || switchHost(host.key)}
      >
        {host.key ? <Server className="dim" /> : <Laptop className="dim" />}
        <span className={css.words}>
          <strong className="truncate">{name}</strong>
          <HostState host={host} />
        </span>
        {waiting > 0 && <Badge tone="warn">{words('waiting', { count: waiting })}</Badge>}
        {isPresent && <Check role="img" aria-label={words('present')} />}
      </Floating.Close>
      {host.key && (
        <Menu small label={words('actionsOf', { name })}>
          {host.status === 'revoked' && (
            <Floating.Close asChild>
              <MenuItem icon={KeyRound} onSelect={() => void add()}>
                {words('pairAgain')}
              </MenuItem>
            </Floating.Close>
          )}
          <Floating.Close asChild>
            <MenuItem icon={Pencil} onSelect={() => void rename(host)}>
              {common('rename')}
            </MenuItem>
          </Floating.Close>
          {!isPhone && (
            <Floating.Close asChild>
              <MenuItem icon={SquareTerminal} onSelect={() => void setSsh(host)}>
                {words('setSsh')}
              </MenuItem>
            </Floating.Close>
          )}
          <Floating.Close asChild>
            <MenuItem icon={Trash2} danger onSelect={() => void remove(host)}>
              {common('remove')}
            </MenuItem>
          </Floating.Close>
        </Menu>
      )}
    </li>
  );
}
