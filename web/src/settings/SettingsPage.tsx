// The settings: a list of panes, and the chosen one. A phone shows one of the two.

import { ChevronRight, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import { Credentials } from '../credentials/Credentials';
import { Desktop } from '../desktop/Pane';
import { may } from '../hosts/here';
import { Limited } from '../hosts/Limited';
import { useCommon } from '../i18n/common';
import { AppearancePane } from '../looks/AppearancePane';
import { Pet } from '../pet/Pane';
import { usePhone } from '../state/preferences';
import { Button } from '../ui/Button';
import { Page } from '../ui/Page';
import { Loaded } from '../ui/States';
import { Note } from '../ui/Status';
import { useSettings } from './config';
import { useT } from './messages';
import { Agents, Proxies } from './panes/Agents';
import { Bots } from './panes/bots/Bots';
import { ConfigFile } from './panes/ConfigFile';
import { Plugins, Servers } from './panes/Extensions';
import { Gates } from './panes/Gates';
import { General } from './panes/General';
import { Imports } from './panes/Imports';
import { Memory } from './panes/Memory';
import { Meters } from './panes/Meters';
import { Models } from './panes/Models';
import { Remote } from './panes/remote/Remote';
import { Skills } from './panes/Skills';
import { Storage } from './panes/storage/Storage';
import { Usage } from './panes/Usage';
import { Work } from './panes/Work';
import { GROUPS, isOffered, PANES } from './places';
import css from './Settings.module.css';

const VIEWS = {
  general: General,
  appearance: AppearancePane,
  pet: Pet,
  desktop: Desktop,
  agents: Agents,
  models: Models,
  proxies: Proxies,
  work: Work,
  credentials: Credentials,
  memory: Memory,
  gates: Gates,
  skills: Skills,
  mcp: Servers,
  plugins: Plugins,
  meters: Meters,
  remote: Remote,
  bots: Bots,
  import: Imports,
  usage: Usage,
  storage: Storage,
  file: ConfigFile,
};

export function SettingsPage({ pane }: { pane?: string }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [, go] = useLocation();
  const isPhone = usePhone();
  const settings = useSettings();
  const shown = PANES.find(([id]) => id === (pane ?? (isPhone ? null : 'general')));
  if (pane && !shown) return <Redirect to="/settings" replace />;

  const list = (
    <nav className={css.list} aria-label={common('settings')}>
      {GROUPS.map((group) => [...group].filter(isOffered))
        .filter((group) => group.length > 0)
        .map((group, index) => (
          <div key={index}>
            {group.map(([id, Icon]) => (
              <Link
                key={id}
                href={`/settings/${id}`}
                aria-current={id === shown?.[0] ? 'page' : undefined}
                data-stop
              >
                <Icon />
                <span>{t(id)}</span>
                {isPhone && <ChevronRight />}
              </Link>
            ))}
          </div>
        ))}
    </nav>
  );
  if (!shown) return <Page title={common('settings')}>{list}</Page>;

  const [id] = shown;
  const Pane = VIEWS[id];
  const problem = id !== 'file' && settings.data?.problem;
  const mend = (
    <Button small onClick={() => go('/settings/file')}>
      {t('mend')}
    </Button>
  );
  return (
    <Page title={t(id)} crumbs={[{ label: common('settings'), href: '/settings' }]}>
      <div className={css.columns}>
        {!isPhone && list}
        <div
          key={id}
          className={css.scroller}
          role="region"
          aria-label={t('pane', { pane: t(id) })}
          tabIndex={0}
        >
          <div className={css.pane}>
            <header>
              <h2 className="wide-only">{t(id)}</h2>
              <p>{t(`${id}.about`)}</p>
            </header>
            {problem && (
              <Note tone="warn" icon={TriangleAlert} action={mend}>
                {problem}
              </Note>
            )}
            {may('full') && id !== 'appearance' ? (
              <Loaded from={settings}>{() => <Pane />}</Loaded>
            ) : isOffered(shown) ? (
              <Pane />
            ) : (
              <Limited />
            )}
          </div>
        </div>
      </div>
    </Page>
  );
}
