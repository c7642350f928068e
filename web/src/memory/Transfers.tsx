// The ways that learnings leave and arrive. An import first shows what it would do.

import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../protocol/client';
import type { ExportKind, ImportKind, Transfer } from '../protocol/generated';
import { refresh, useAction } from '../protocol/queries';
import { Line } from '../settings/parts';
import { Button } from '../ui/Button';
import { askText, confirm } from '../ui/Dialog';
import { Card, Section } from '../ui/Page';
import { Failure } from '../ui/States';
import { Note } from '../ui/Status';
import css from './Memory.module.css';
import { t, useT } from './messages';
import { refreshLearnings } from './queries';

const EXPORTS = ['team', 'backup', 'sync', 'full'] as const;
const IMPORTS = ['moflo', 'claude', 'file', 'restore'] as const;
/** The others know where their files are. */
const NEED_A_PATH: Kind[] = ['sync', 'full', 'file', 'restore'];
const COUNTS = ['added', 'updated', 'deleted', 'unchanged', 'skipped'] as const;

type Kind = ExportKind | ImportKind;
type Act = (path: string | null) => Promise<Transfer | undefined>;

export function Transfers({ folder }: { folder: string }): ReactNode {
  const t = useT();
  return (
    <>
      <Section title={t('exports')}>
        <Card>
          {EXPORTS.map((kind) => (
            <Way key={kind} kind={kind} act={(path) => call('memory/export', { folder, kind, path })} />
          ))}
        </Card>
      </Section>
      <Section title={t('imports')}>
        <Card>
          {IMPORTS.map((kind) => (
            <Way key={kind} kind={kind} act={(path) => bringIn(folder, kind, path)} />
          ))}
        </Card>
      </Section>
    </>
  );
}

async function bringIn(folder: string, kind: ImportKind, path: string | null): Promise<Transfer | undefined> {
  const plan = await call('memory/import', { folder, kind, path, dry_run: true });
  const text = (
    <div className={css.plan} role="group" aria-label={t('wouldDo')} tabIndex={0}>
      <p>{t('wouldDo')}</p>
      <Outcome transfer={plan} />
    </div>
  );
  const danger = kind === 'restore';
  if (!(await confirm({ title: t(`way.${kind}`), text, action: t(danger ? 'restore' : 'import'), danger })))
    return;
  const done = await call('memory/import', { folder, kind, path, dry_run: false });
  // MoFlo's settings come with its learnings.
  await Promise.all([refreshLearnings(), refresh('settings/read')]);
  return done;
}

function Way({ kind, act }: { kind: Kind; act: Act }): ReactNode {
  const t = useT();
  const title = t(`way.${kind}`);
  const moving = useAction(act, { inline: true });
  const start = async () => {
    if (!NEED_A_PATH.includes(kind)) return moving.mutate(null);
    const path = await askText({
      title: t('whichFile'),
      label: t('path'),
      value: moving.variables ?? '',
      action: t('goOn'),
    });
    if (path) moving.mutate(path);
  };
  const below = moving.error ? (
    <Failure error={moving.error} />
  ) : (
    moving.data && (
      <div role="status">
        <Note tone="good" icon={CircleCheck}>
          <Outcome transfer={moving.data} />
        </Note>
      </div>
    )
  );
  return (
    <Line title={title} text={t(`wayText.${kind}`)} below={below}>
      <Button small busy={moving.isPending} onClick={() => void start()}>
        {t(`wayAction.${kind}`)}
      </Button>
    </Line>
  );
}

function Outcome({ transfer }: { transfer: Transfer }): ReactNode {
  const t = useT();
  const counts = COUNTS.filter((it) => transfer[it] > 0).map((it) =>
    t(`moved.${it}`, { figure: transfer[it] }),
  );
  return (
    <>
      <p>{counts.join(' · ') || t('nothingMoved')}</p>
      {transfer.paths.map((path) => (
        <p key={path} className="mono">
          {path}
        </p>
      ))}
      {transfer.notes.length > 0 && <p>{transfer.notes.join('\n')}</p>}
    </>
  );
}
