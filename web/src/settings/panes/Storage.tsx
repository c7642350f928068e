// Removes the worktrees of ended runs, after showing which.

import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { call } from '../../protocol/client';
import type { Cleaned } from '../../protocol/generated';
import { refresh, useAction, useCall } from '../../protocol/queries';
import { useOverview } from '../../protocol/watches';
import { Button } from '../../ui/Button';
import { confirm } from '../../ui/Dialog';
import { Picker } from '../../ui/Menu';
import { Card, Section } from '../../ui/Page';
import { Empty, Loaded } from '../../ui/States';
import { toast } from '../../ui/toast';
import { Line, Rows } from '../parts';
import { useT } from './messages';

const DAY_MS = 86_400_000;

export function Storage(): ReactNode {
  const t = useT();
  const [days, setDays] = useState('7');
  const older_than_ms = Number(days) * DAY_MS;
  const preview = useCall('run/clean', { older_than_ms, dry_run: true }, { gcTime: 0 });
  const runs = useOverview().data?.runs;
  const cleaning = useAction(async (count: number) => {
    const question = {
      title: t('cleanTitle', { count }),
      text: t('cleanText'),
      action: t('clean'),
      danger: true,
    };
    if (!(await confirm(question))) return;
    // Only those that were old enough when the list was made.
    const waited = Math.max(Date.now() - preview.dataUpdatedAt, 0);
    const done = await call('run/clean', { older_than_ms: older_than_ms + waited, dry_run: false });
    toast(t('cleaned', { count: done.filter((it) => !it.kept).length }));
    await refresh('run/clean');
  });
  const options = [30, 7, 1, 0].map((count) => ({
    value: String(count),
    label: count ? t('ago', { count }) : t('anyTime'),
  }));
  const row = ({ run, paths, kept }: Cleaned) => (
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
      <Link href={`/r/${run}`} className="dim mono">
        {run}
      </Link>
    </Line>
  );
  const lists = (all: Cleaned[]) => {
    const [going, kept] = [all.filter((it) => !it.kept), all.filter((it) => it.kept)];
    const action = going.length > 0 && (
      <Button small look="danger" busy={cleaning.isPending} onClick={() => cleaning.mutate(going.length)}>
        {t('clean')}
      </Button>
    );
    return (
      <>
        <Section title={t('toClean')} count={going.length} action={action}>
          <Rows items={going} empty={<Empty small title={t('nothingToClean')} />}>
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
      <Card>
        <Line title={t('endedAgo')}>
          <Picker label={t('endedAgo')} value={days} options={options} onChange={setDays} />
        </Line>
      </Card>
      <Loaded from={preview}>{lists}</Loaded>
    </>
  );
}
