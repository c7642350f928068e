// The strip at the bottom of the window.

import { Bot, Gauge as Dial, type LucideIcon, ScrollText, SquareTerminal, TriangleAlert } from 'lucide-react';
import { Popover as Floating } from 'radix-ui';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import { may } from '../hosts/here';
import { HostSwitch } from '../hosts/Switch';
import { useCommon } from '../i18n/common';
import { useFormat, useMinutes } from '../i18n/format';
import { refresh, useAgents, useCall } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { prefer, usePreferences } from '../state/preferences';
import { Tip } from '../ui/Button';
import { Popover } from '../ui/Menu';
import { Empty, Loaded } from '../ui/States';
import { Gauge, Spinner } from '../ui/Status';
import { AgentState } from './AgentState';
import { useT } from './messages';
import { useMeters } from './meters';
import { Readings } from './Readings';
import { midnight, total } from './spending';
import css from './StatusBar.module.css';

/** The popover has them all. */
const METERS_IN_BAR = 3;

export function StatusBar(): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const version = useCall('daemon/status', {}).data?.version;
  useFreshFigures();
  return (
    <footer className={css.bar} aria-label={t('bar')}>
      <HostSwitch className={css.item} />
      <Agents />
      {may('full') && (
        <Toggle view="terminal" icon={SquareTerminal} label={common('terminal')} keys="Control+Backquote" />
      )}
      <Toggle view="log" icon={ScrollText} label={common('liveLog')} />
      <span className="spacer" />
      <Meters />
      <Spent />
      {version && <span className={css.item}>v{version}</span>}
    </footer>
  );
}

/** A turn that ends has spent something, and may have reported its account's limits. */
function useFreshFigures(): void {
  const overview = useOverview().data;
  const mark =
    overview &&
    JSON.stringify([
      overview.runs.map((it) => it.usage),
      overview.chats.map((it) => it.turns - Number(['queued', 'running', 'waiting'].includes(it.status))),
    ]);
  const last = useRef(mark);
  useEffect(() => {
    if (last.current && last.current !== mark) {
      void refresh('usage/list');
      if (!document.hidden) void refresh('meter/read');
    }
    last.current = mark;
  }, [mark]);
}

function Toggle(props: {
  view: 'terminal' | 'log';
  icon: LucideIcon;
  label: string;
  keys?: string;
}): ReactNode {
  const { view, icon: Icon, label, keys } = props;
  const isOn = usePreferences((all) => all.dock === view);
  return (
    <Tip text={label} keys={keys}>
      <button
        type="button"
        className={css.item}
        aria-pressed={isOn}
        onClick={() => prefer({ dock: isOn ? null : view })}
      >
        <Icon />
        {label}
      </button>
    </Tip>
  );
}

function Panel({ title, pane, children }: { title: string; pane: string; children: ReactNode }): ReactNode {
  const t = useT();
  return (
    <div className={css.panel}>
      <header>
        <h2>{title}</h2>
        {may('full') && (
          <Floating.Close asChild>
            <Link href={`/settings/${pane}`}>{t('manage')}</Link>
          </Floating.Close>
        )}
      </header>
      {children}
    </div>
  );
}

function Agents(): ReactNode {
  const t = useT();
  const agents = useAgents();
  const { runs = [], chats = [] } = useOverview().data ?? {};
  const working = [...runs, ...chats].filter((it) => it.status === 'running').length;
  const installed = agents.data?.filter((it) => it.installed);
  const trigger = (
    <button type="button" className={css.item}>
      {working > 0 ? <Spinner /> : <Bot />}
      {installed ? t('agents', { count: installed.length }) : t('agentList')}
      {working > 0 && <span className={css.working}>{t('working', { count: working })}</span>}
    </button>
  );
  const list = () =>
    installed?.length ? (
      installed.map((agent) => (
        <div key={agent.id} className={css.agent}>
          <strong className="truncate">{agent.name}</strong>
          <span className="dim truncate">{agent.version}</span>
          <span className="spacer" />
          <AgentState agent={agent} />
        </div>
      ))
    ) : (
      <Empty small title={t('noAgents')} />
    );
  return (
    <Popover label={t('agentList')} align="start" trigger={trigger}>
      <Panel title={t('agentList')} pane="agents">
        <Loaded from={agents}>{list}</Loaded>
      </Panel>
    </Popover>
  );
}

function Meters(): ReactNode {
  const t = useT();
  const meters = useMeters();
  const shown = (meters.data ?? [])
    .filter((it) => it.windows.length > 0 || it.status === 'failed')
    .map((it) => ({ ...it, percent: Math.max(0, ...it.windows.map((window) => window.used_percent)) }))
    .sort((a, b) => b.percent - a.percent)
    .slice(0, METERS_IN_BAR);
  const trigger = (
    <button type="button" className={css.item}>
      <Dial />
      <span className={shown.length > 0 ? 'unseen' : undefined}>{t('quota')}</span>
      {shown.map(({ id, name, status, windows, percent }) => (
        <span key={id} className={css.meter}>
          <span className="truncate">{name}</span>
          {windows.length > 0 && (
            <>
              <span aria-hidden>
                <Gauge percent={percent} label={name} />
              </span>
              <span className="figures">{Math.round(percent)}%</span>
            </>
          )}
          {status === 'failed' && (
            <TriangleAlert className={css.failed} role="img" aria-label={t('failed')} />
          )}
        </span>
      ))}
    </button>
  );
  return (
    <Popover label={t('meters')} trigger={trigger}>
      <Panel title={t('meters')} pane="meters">
        <Loaded from={meters}>{(readings) => <Readings readings={readings} />}</Loaded>
      </Panel>
    </Popover>
  );
}

function Spent(): ReactNode {
  const [t, format] = [useT(), useFormat()];
  const { data } = useCall('usage/list', { since: midnight(useMinutes()) });
  if (!data) return null;
  return (
    <Link href="/settings/usage" className={`${css.item} figures`}>
      {t('today', { spent: format.usage(total(data)) || format.usd(0) })}
    </Link>
  );
}
