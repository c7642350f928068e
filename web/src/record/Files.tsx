// The files that are written from the record, for people and for the agents that take over.

import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Prose } from '../gates/Prose';
import { call } from '../protocol/client';
import type { RunRecord, RunView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { CopyButton } from '../ui/Button';
import { Fold } from '../ui/Fold';
import { Card, Section } from '../ui/Page';
import { Loaded } from '../ui/States';
import { useT } from './messages';
import css from './Record.module.css';

const NAMES = ['STATE.md', 'spec.md', 'task_plan.md', 'findings.md', 'progress.md', 'HANDOFF.md'] as const;
type Name = (typeof NAMES)[number];

export function Files({ run, record }: { run: RunView; record: RunRecord }): ReactNode {
  const t = useT();
  return (
    <Section title={t('planFiles')} action={<CopyButton text={record.folder} label={t('copyFolder')} />}>
      <Card>
        {NAMES.map((name) => (
          <Fold
            key={name}
            row
            title={<code>{name}</code>}
            marks={<span className={css.aside}>{t(`file.${name}`)}</span>}
          >
            <File run={run} name={name} />
          </Fold>
        ))}
      </Card>
    </Section>
  );
}

const pathOf = (name: Name) => `.plan/${name}`;

/** Empty while the record has nothing for it. */
export function useFile({ id, seq }: RunView, name: Name): UseQueryResult<string> {
  const path = pathOf(name);
  return useQuery({
    queryKey: ['run/document', id, path, seq],
    queryFn: ({ signal }) =>
      call('run/document', { run: id, path }, signal).catch((error: unknown) => {
        if (error instanceof CallError && error.reason === 'not-found') return '';
        throw error;
      }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

function File({ run, name }: { run: RunView; name: Name }): ReactNode {
  const [t, path] = [useT(), pathOf(name)];
  return (
    <Loaded from={useFile(run, name)}>
      {(text) =>
        text ? (
          <section className={css.file} aria-label={path}>
            <CopyButton text={text} label={t('copyFile', { path })} />
            <Prose text={text} />
          </section>
        ) : (
          <p className="dim">{t('noFile')}</p>
        )
      }
    </Loaded>
  );
}
