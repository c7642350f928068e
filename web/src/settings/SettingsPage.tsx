// The settings: a list of panes, and the chosen one. A phone shows one of the two.

import {
  AppWindow,
  Blocks,
  Bot,
  Brain,
  BrainCircuit,
  ChartColumn,
  ChevronRight,
  FileCode,
  Flame,
  Gauge,
  Globe,
  HardDrive,
  Import,
  MessageCircle,
  MonitorSmartphone,
  Palette,
  Plug,
  Settings2,
  ShieldCheck,
  Sparkles,
  TriangleAlert,
  Workflow,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import { useCommands } from '../app/commands';
import { Desktop } from '../desktop/Pane';
import { isDesktop } from '../desktop/shell';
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
import css from './Settings.module.css';

const GROUPS = [
  [
    ['general', Settings2, General],
    ['appearance', Palette, AppearancePane],
    ['pet', Flame, Pet],
    ['desktop', AppWindow, Desktop],
    ['agents', Bot, Agents],
    ['models', BrainCircuit, Models],
    ['proxies', Globe, Proxies],
    ['work', Workflow, Work],
    ['memory', Brain, Memory],
    ['gates', ShieldCheck, Gates],
  ],
  [
    ['skills', Sparkles, Skills],
    ['mcp', Plug, Servers],
    ['plugins', Blocks, Plugins],
    ['meters', Gauge, Meters],
  ],
  [
    ['remote', MonitorSmartphone, Remote],
    ['bots', MessageCircle, Bots],
  ],
  [
    ['import', Import, Imports],
    ['usage', ChartColumn, Usage],
    ['storage', HardDrive, Storage],
    ['file', FileCode, ConfigFile],
  ],
] as const;
const PANES = GROUPS.flatMap((group) => [...group]).filter(([id]) => id !== 'desktop' || isDesktop);

/** The others show the host's settings, which can hold keys. */
const isOffered = ([id]: (typeof PANES)[number]) =>
  id === 'desktop' ? isDesktop : id === 'general' || id === 'appearance' || id === 'usage' || may('full');

export function SettingsPage({ pane }: { pane?: string }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [, go] = useLocation();
  const isPhone = usePhone();
  const settings = useSettings();
  const shown = PANES.find(([id]) => id === (pane ?? (isPhone ? null : 'general')));
  useCommands(
    PANES.filter(isOffered).map(([id, icon]) => ({
      label: t('goTo', { pane: t(id) }),
      icon,
      run: () => go(`/settings/${id}`),
    })),
  );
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

  const [id, , Pane] = shown;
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
