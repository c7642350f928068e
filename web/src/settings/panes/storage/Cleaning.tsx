// Removes the worktrees of ended runs, and on request their logs, after showing which.

import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useFormat } from '../../../i18n/format';
import { call } from '../../../protocol/client';
import type { Cleaned } from '../../../protocol/generated';
import { refresh, useAction, useCall } from '../../../protocol/queries';
import { useOverview } from '../../../protocol/watches';
import { Button } from '../../../ui/Button';
import { confirm } from '../../../ui/Dialog';
import { Switch } from '../../../ui/Field';
import { Picker } from '../../../ui/Menu';
import { Card, Section } from '../../../ui/Page';
import { Empty, Loaded } from '../../../ui/States';
import { toast } from '../../../ui/toast';
import { Line, Rows } from '../../parts';
import { useT } from './messages';

const DAY_MS = 86_400_000;

export function Cleaning(): ReactNode {
  const [t, format] = [useT(), useFormat()];
  const [logs, setLogs] = useState(false);
  const verb = t(logs ? 'cleanAll' : 'clean');
  const [days, setDays] = useState('7');
  const older_than_ms = Number(days) * DAY_MS;
  const preview = useCall('run/clean', { older_than_ms, logs, dry_run: true }, { gcTime: 0 });
  const runs = useOverview().data?.runs;
  const cleaning = useAction(async (count: number) => {
    const question = {
      title: t(logs ? 'cleanAllTitle' : 'cleanTitle', { count }),
      text: t(logs ? 'cleanAllText' : 'cleanText'),
      action: verb,
      danger: true,
    };
    if (!(await confirm(question))) return;
    // Only those that were old enough when the list was made.
    const waited = Math.max(Date.now() - preview.dataUpdatedAt, 0);
    const done = await call('run/clean', { older_than_ms: older_than_ms + waited, logs, dry_run: false });
    toast(t('cleaned', { count: done.filter((it) => !it.kept).length }));
    await refresh('run/clean', 'data/usage');
  });
  const options = [30, 7, 1, 0].map((count) => ({
    value: String(count),
    label: count ? t('ago', { count }) : t('anyTime'),
  }));
  const row = ({ run, paths, kept, bytes, log_bytes }: Cleaned) => (
    <Line
      key={run}
      title={runs?.find((it) => it.id === run)?.task.split('\n')[0] || run}
      text={
        kept ??
        paths.map((path) => (
          <p key={path}>
            <code>{path}</code>
          </p>
        ))
      }
    >
      {paths.length > 0 && <span>{format.bytes(bytes)}</span>}
      {log_bytes > 0 && <span>{t('ofLogs', { size: format.bytes(log_bytes) })}</span>}
      <Link href={`/r/${run}`} className="dim mono">
        {run}
      </Link>
    </Line>
  );
  const lists = (all: Cleaned[]) => {
    const [going, kept] = [all.filter((it) => !it.kept), all.filter((it) => it.kept)];
    const action = going.length > 0 && (
      <Button small look="danger" busy={cleaning.isPending} onClick={() => cleaning.mutate(going.length)}>
        {verb}
      </Button>
    );
    return (
      <>
        <Section title={t('toClean')} count={going.length} action={action}>
          <Rows items={going} empty={<Empty small title={t(logs ? 'nothingAtAll' : 'nothingToClean')} />}>
            {row}
          </Rows>
        </Section>
        {kept.length > 0 && (
          <Section title={t('leftAlone')} count={kept.length}>
            <Rows items={kept} empty={null}>
              {row}
            </Rows>
          </Section>
        )}
      </>
    );
  };
  return (
    <>
      <Section title={t('cleaning')}>
        <Card>
          <Line title={t('endedAgo')}>
            <Picker label={t('endedAgo')} value={days} options={options} onChange={setDays} />
          </Line>
          <Line title={t('withLogs')} text={t('withLogs.about')}>
            <Switch label={t('withLogs')} checked={logs} onChange={setLogs} />
          </Line>
        </Card>
      </Section>
      <Loaded from={preview}>{lists}</Loaded>
    </>
  );
}
