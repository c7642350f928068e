// Since local midnight: what was merged, what has changed and is not merged yet, and what was spent.

import { useQueries } from '@tanstack/react-query';
import { CalendarDays, FolderGit2 } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link } from 'wouter';
import { addressOf, openWorkspaces } from '../app/places';
import { useCommon } from '../i18n/common';
import { useFormat, useMinutes } from '../i18n/format';
import { call } from '../protocol/client';
import type { ChangeSize, Overview, ProjectChanges } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import { RunRow } from '../runs/RunRow';
import { Card, Row, Section } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { LineCounts } from '../ui/Status';
import css from './home.module.css';
import { useT } from './messages';

const RUNS_SHOWN = 8;

function total(sizes: ChangeSize[]): ChangeSize {
  const sum = (key: keyof ChangeSize) => sizes.reduce((sum, size) => sum + size[key], 0);
  return { files: sum('files'), added: sum('added'), removed: sum('removed') };
}

export function Today({ overview }: { overview: Overview }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const since = new Date(useMinutes()).setHours(0, 0, 0, 0);
  const runs = overview.runs.filter((run) => (run.ended_at ?? Infinity) >= since);
  const ended = runs.filter((run) => run.ended_at !== null);
  const listed = runs.filter((run) => run.status !== 'running' && run.size.files > 0);
  const merged = runs.filter((run) => run.work === 'merged');

  // Git is asked only about the workspaces that had a chat today, and again only when a turn or a run there has ended.
  const active = openWorkspaces(overview).flatMap((workspace) => {
    const chats = overview.chats.filter(
      (chat) => chat.workspace === workspace.id && chat.updated_at >= since,
    );
    const ends = [
      ...chats.filter((chat) => chat.status !== 'running').map((chat) => chat.updated_at),
      ...ended.map((run) => (run.started_in === workspace.id && run.ended_at) || 0),
    ];
    return chats.length > 0 ? [{ workspace, moved: Math.max(0, ...ends) }] : [];
  });
  const sizes = useQueries({
    queries: active.map(({ workspace: { id }, moved }) => ({
      queryKey: ['change/list', { of: id }, moved],
      queryFn: () => call('change/list', { of: id }),
      select: (projects: ProjectChanges[]) => total(projects.map((it) => ({ ...it, files: it.file_count }))),
    })),
  });
  const edited = active.flatMap(({ workspace }, index) =>
    sizes[index]?.data?.files ? [{ workspace, size: sizes[index].data }] : [],
  );
  // A merge run holds the changes of its workspace, which are counted there.
  const open = runs.filter(
    (run) => run.work === 'open' && run.isolation === 'worktree' && run.workflow !== 'merge',
  );
  const [landed, pending] = [
    total(merged.map((run) => run.size)),
    total([...edited, ...open].map(({ size }) => size)),
  ];

  return (
    <Section title={t('today')}>
      <div className={css.figures}>
        <Figure label={t('merged')} value={t('runs', { count: merged.length })}>
          <LineCounts {...landed} />
        </Figure>
        <Figure label={t('unmerged')} value={common('files', { count: pending.files })}>
          <LineCounts {...pending} />
        </Figure>
        <Spend since={since} overview={overview} />
      </div>
      <Card>
        {edited.length + listed.length === 0 && <Empty small icon={CalendarDays} title={t('nothingToday')} />}
        {edited.map(({ workspace, size }) => (
          <Row key={workspace.id} href={`${addressOf(workspace.id)}/changes`}>
            <FolderGit2 className="dim" />
            <span className="spacer truncate">{workspace.name}</span>
            <span className="dim figures">{common('files', { count: size.files })}</span>
            <LineCounts {...size} />
          </Row>
        ))}
        {listed.slice(0, RUNS_SHOWN).map((run) => (
          <RunRow key={run.id} run={run} />
        ))}
      </Card>
    </Section>
  );
}

function Spend({ since, overview }: { since: number; overview: Overview }): ReactNode {
  const [t, common, format] = [useT(), useCommon(), useFormat()];
  const spending = useCall('usage/list', { since });
  const { refetch } = spending;
  useEffect(() => void refetch({ cancelRefetch: false }), [overview, refetch]);
  return (
    <Loaded from={spending} rows={2}>
      {(slots) => {
        const usd = slots.reduce((sum, { usage }) => sum + (usage.usd ?? 0), 0);
        const tokens = slots.reduce((sum, { usage }) => sum + usage.input_tokens + usage.output_tokens, 0);
        return (
          <Link href="/settings/usage">
            <Figure label={t('spend')} value={usd === 0 && tokens > 0 ? t('noCost') : format.usd(usd)}>
              <small className="dim figures">{common('tokens', { tokens: format.count(tokens) })}</small>
            </Figure>
          </Link>
        );
      }}
    </Loaded>
  );
}

function Figure({
  label,
  value,
  children,
}: {
  label: string;
  value: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Card className={css.figure} role="group" aria-label={label}>
      <small className="dim">{label}</small>
      <strong>{value}</strong>
      {children}
    </Card>
  );
}
