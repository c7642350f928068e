// The hosts that this phone has paired with, and the first screen of one that has none.

import { Check, Languages, Pencil, Server, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useT as useAppWords } from '../app/messages';
import { remove, rename } from '../hosts/actions';
import { useAllGates } from '../hosts/gates';
import { useT as useHostWords } from '../hosts/messages';
import { HostState } from '../hosts/parts';
import { useWords } from '../hosts/words';
import { useCommon } from '../i18n/common';
import { currentHost, type KnownHost, switchHost, useHosts } from '../remote/hosts';
import { prefer, usePreferences } from '../state/preferences';
import { Button } from '../ui/Button';
import { Menu, MenuItem } from '../ui/Menu';
import { Card, Page, Section, Sheet } from '../ui/Page';
import { Badge } from '../ui/Status';
import { useT } from './messages';
import { Missing } from './Missing';
import { WaysToPair } from './pairing';
import css from './Phone.module.css';

export function FirstHost(): ReactNode {
  const [t, appWords, language] = [useT(), useAppWords(), usePreferences((all) => all.language)];
  return (
    <Sheet>
      <div className={css.first}>
        <img src="icon.svg" alt="" width={56} height={56} />
        <h1>{t('welcome')}</h1>
        <p>{t('pitch')}</p>
        <p>{t('getCode')}</p>
        <WaysToPair />
        <Missing />
        <Button
          look="quiet"
          icon={Languages}
          onClick={() => prefer({ language: language === 'en' ? 'zh' : 'en' })}
        >
          {appWords('otherLanguage')}
        </Button>
      </div>
    </Sheet>
  );
}

export function HostsPage(): ReactNode {
  const [t, hostWords] = [useT(), useHostWords()];
  const [hosts, gates] = [useHosts((it) => it.hosts), useAllGates()];
  return (
    <Page title={hostWords('hosts')}>
      <Sheet>
        <Card role="list">
          {hosts.map((host) => (
            <Host
              key={host.key}
              host={host}
              waiting={gates.filter((it) => it.host.key === host.key).length}
            />
          ))}
        </Card>
        <Section title={hostWords('add')}>
          <p className="dim">{t('getCode')}</p>
          <WaysToPair />
        </Section>
        <Missing />
      </Sheet>
    </Page>
  );
}

function Host({ host, waiting }: { host: KnownHost; waiting: number }): ReactNode {
  const [words, common, isPresent] = [useWords(), useCommon(), host.key === currentHost];
  return (
    <div role="listitem" aria-label={host.name} className={css.host}>
      <button
        type="button"
        className={css.entry}
        aria-current={isPresent || undefined}
        onClick={() => isPresent || switchHost(host.key)}
      >
        <Server className="dim" />
        <span>
          <strong className="truncate">{host.name}</strong>
          <HostState host={host} />
          {host.status !== 'open' && host.problem && <small className="dim">{host.problem}</small>}
        </span>
        {waiting > 0 && <Badge tone="warn">{words('waiting', { count: waiting })}</Badge>}
        {isPresent && <Check role="img" aria-label={words('present')} />}
      </button>
      <Menu label={words('actionsOf', { name: host.name })}>
        <MenuItem icon={Pencil} onSelect={() => void rename(host)}>
          {common('rename')}
        </MenuItem>
        <MenuItem icon={Trash2} danger onSelect={() => void remove(host)}>
          {common('remove')}
        </MenuItem>
      </Menu>
    </div>
  );
}
