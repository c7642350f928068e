// The log of whatever is at work now.

import { ArrowUpRight, MessageSquare, Radio, ScrollText, Workflow } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { useLocation } from 'wouter';
import { useCommon } from '../i18n/common';
import type { StepView } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import { useOverview, useRun, useSession } from '../protocol/watches';
import { prefer, usePhone } from '../state/preferences';
import { records } from '../state/records';
import { IconButton } from '../ui/Button';
import { type Option, Picker } from '../ui/Menu';
import { Empty, Loaded, Loading } from '../ui/States';
import { StatusIcon } from '../ui/Status';
import css from './Dock.module.css';
import { Frame } from './Frame';
import { useT } from './messages';
import { follow, type Source, sourcesOf } from './sources';

const LogView = lazy(() => import('../transcript/LogView').then((it) => ({ default: it.LogView })));

const OFFERED = 12;
const followed = records<string | null>('live-log', 1, null);

export function LiveLog(): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [path, go] = useLocation();
  const isPhone = usePhone();
  const overview = useOverview();
  const [choice, setChoice] = followed.useRecord('chosen');
  const sources = overview.data ? sourcesOf(overview.data) : [];
  const pinned = sources.find((it) => it.id === choice);
  const source = pinned ?? follow(sources, /^\/[rsw]\/([^/]+)/.exec(path)?.[1], followed.get('last'));
  const id = source?.id;
  useEffect(() => {
    if (id) followed.set('last', id);
  }, [id]);
  const { log, steps, from } = useLog(source);

  const options: Option<string>[] = [
    { value: '', label: t('auto'), icon: Radio },
    ...sources
      .filter((it, index) => index < OFFERED || it === pinned || it.status === 'running')
      .map((it) => ({
        value: it.id,
        label: it.title.length > 80 ? `${[...it.title].slice(0, 80).join('')}…` : it.title,
        detail: `${it.id} · ${common(`status.${it.status}`)}`,
        icon: it.kind === 'run' ? Workflow : MessageSquare,
      })),
  ];
  const visit = ({ kind, id }: Source) => {
    if (isPhone) prefer({ dock: null });
    go(`/${kind === 'run' ? 'r' : 's'}/${id}`);
  };
  const bar = (
    <>
      <Picker
        small
        look="quiet"
        label={t('follow')}
        value={pinned?.id ?? ''}
        options={options}
        onChange={(id) => setChoice(id || null)}
      />
      {source && (
        <>
          <StatusIcon status={source.status} />
          {!pinned && <span className={`${css.title} truncate`}>{source.title}</span>}
          {steps}
          <IconButton small icon={ArrowUpRight} label={t('open')} onClick={() => visit(source)} />
        </>
      )}
    </>
  );
  const body = () =>
    log ? (
      <Suspense fallback={<Loading />}>
        <LogView key={log} log={log} />
      </Suspense>
    ) : (
      <Empty icon={ScrollText} title={t(source ? 'noOutput' : 'idle')}>
        {!source && t('idleText')}
      </Empty>
    );
  return (
    <Frame bar={bar}>
      <div className={css.log}>
        <Loaded<unknown> from={from ?? overview}>{body}</Loaded>
      </div>
    </Frame>
  );
}

/** A chat's latest turn, or a run's running step. `steps` names that step, and picks among several. */
function useLog(source: Source | undefined) {
  const t = useT();
  const session = useSession(source?.kind === 'chat' ? source.id : null);
  const run = useRun(source?.kind === 'run' ? source.id : null);
  const [lane, setLane] = useState('');
  const logged = run.data?.steps.filter((it) => it.log) ?? [];
  const running = logged.filter((it) => it.status === 'running');
  const latest = logged.toSorted((a, b) => (a.started_at ?? 0) - (b.started_at ?? 0)).at(-1);
  const step = running.find((it) => nameOf(it) === lane) ?? running[0] ?? latest;
  // Set-up belongs to no step.
  const isSettingUp = !!run.data && !step;
  const { data: logs, refetch } = useCall('run/logs', { run: run.data?.id ?? '' }, { enabled: isSettingUp });
  const seq = run.data?.seq;
  useEffect(() => {
    if (isSettingUp) void refetch();
  }, [isSettingUp, seq, refetch]);

  if (source?.kind !== 'run') return { log: session.data?.turn.log, from: source && session };
  const options = running.map((it) => ({ value: nameOf(it), label: nameOf(it) }));
  const steps =
    step &&
    (running.length > 1 ? (
      <Picker
        small
        look="quiet"
        label={t('step')}
        value={nameOf(step)}
        options={options}
        onChange={setLane}
      />
    ) : (
      <code className="dim truncate">{nameOf(step)}</code>
    ));
  return { log: step?.log ?? logs?.at(-1)?.log, steps, from: run };
}

function nameOf({ id, lane }: StepView): string {
  return lane ? `${id} · ${lane}` : id;
}
