// The pages that have no tab of their own.

import { Bell, ChevronRight, LibraryBig, type LucideIcon, Server, Settings } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useT as useAppWords } from '../app/messages';
import { useHost } from '../hosts/here';
import { useT as useHostWords } from '../hosts/messages';
import { useHosts } from '../remote/hosts';
import { Card, Page, Section, Sheet } from '../ui/Page';
import { useT } from './messages';
import { Missing } from './Missing';
import css from './Phone.module.css';
import { usePush } from './push';

export function More(): ReactNode {
  const [t, appWords, hostWords] = [useT(), useAppWords(), useHostWords()];
  const [hosts, host, isPushing] = [useHosts((it) => it.hosts), useHost(), usePush(({ keys }) => !!keys)];
  return (
    <Page title={t('more')}>
      <Sheet>
        <Section title={t('thisPhone')}>
          <Card>
            <Entry
              href="/hosts"
              icon={Server}
              title={hostWords('hosts')}
              text={hosts.map((it) => it.name).join(', ')}
            />
            <Entry
              href="/settings/general"
              icon={Bell}
              title={t('app')}
              text={t(isPushing ? 'pushIsOn' : 'pushIsOff')}
            />
          </Card>
        </Section>
        <Section title={host?.name ?? ''}>
          <Card>
            <Entry
              href="/library/workflows"
              icon={LibraryBig}
              title={appWords('library')}
              text={t('libraryText')}
            />
            <Entry href="/settings" icon={Settings} title={t('hostSettings')} text={t('hostSettingsText')} />
          </Card>
        </Section>
        <Missing />
      </Sheet>
    </Page>
  );
}

function Entry({
  href,
  icon: Icon,
  title,
  text,
}: {
  href: string;
  icon: LucideIcon;
  title: string;
  text: string;
}): ReactNode {
  return (
    <Link href={href} className={css.entry}>
      <Icon className="dim" />
      <span>
        <strong>{title}</strong>
        <small className="dim truncate">{text}</small>
      </span>
      <ChevronRight className="dim" />
    </Link>
  );
}
