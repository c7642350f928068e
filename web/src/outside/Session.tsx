// One session of the person's own terminal: how it stands, what it used and touched, and what it was refused.

import { CirclePause, Import, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { visible } from '../code/text';
import { Verdict } from '../gates/labels';
import home from '../home/home.module.css';
import { useCommon } from '../i18n/common';
import { useFormat } from '../i18n/format';
import type { OutsideSession } from '../protocol/generated';
import { useAgentName } from '../protocol/queries';
import { useImport } from '../settings/panes/importing';
import { Aside, Line } from '../settings/parts';
import { Button } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Facts, Figures } from '../ui/Figures';
import { Card, Page, Section, Sheet } from '../ui/Page';
import { Empty } from '../ui/States';
import { Ago, Badge, Gauge, Note } from '../ui/Status';
import { Table } from '../ui/Table';
import { useT } from './messages';
import css from './Outside.module.css';
import { BRACKET_TONES, StatusBadge } from './Rows';

/** The daemon lists no more. */
const MOST_FILES = 100;

interface Props {
  session: OutsideSession;
}

export function Session({ session }: Props): ReactNode {
  const [t, common, importing] = [useT(), useCommon(), useImport(session.id)];
  const { status, notice, tools, files } = session;
  const title = visible(session.title) || t('untitled');
  const goOn = async () => {
    const isBusy = status === 'working' || status === 'waiting';
    if (!isBusy || (await confirm({ title: t('busy'), text: t('busyText'), action: t('goOn') })))
      importing.mutate(session.folder);
  };
  const none = <Empty small title={t('noneYet')} />;
  return (
    <Page
      title={title}
      crumbs={[{ label: common('outside'), href: '/outside' }]}
      actions={
        <Button small needs="full" icon={Import} busy={importing.isPending} onClick={() => void goOn()}>
          {t('goOn')}
        </Button>
      }
    >
      <Sheet>
        <p className={css.title}>{title}</p>
        {status === 'waiting' && (
          <Note tone="warn" icon={CirclePause}>
            {notice && <p>{visible(notice)}</p>}
            <p>{t('answerThere')}</p>
          </Note>
        )}
        <Standing session={session} />
        <Refusals session={session} />
        <div className={css.tallies}>
          <Section title={t('tools')} count={tools.length}>
            <Card>
              {tools.length === 0 ? (
                none
              ) : (
                <Table
                  label={t('tools')}
                  heads={[t('tool'), t('calls'), t('failures')]}
                  rows={tools.map(({ name, calls, failures }) => [name, visible(name), calls, failures])}
                />
              )}
            </Card>
          </Section>
          <Section title={common('files')} count={files.length}>
            <Card>
              {files.length === 0 ? (
                none
              ) : (
                <Table
                  label={common('files')}
                  heads={[t('file'), t('reads'), t('edits')]}
                  rows={files.map(({ path, reads, edits }) => [path, <Path path={path} />, reads, edits])}
                />
              )}
            </Card>
            {files.length === MOST_FILES && <Aside>{t('mostUsed', { count: MOST_FILES })}</Aside>}
          </Section>
        </div>
      </Sheet>
    </Page>
  );
}

/** The name comes first, since the files of one session often share a long folder. */
function Path({ path }: { path: string }): ReactNode {
  const cut = path.lastIndexOf('/') + 1;
  return (
    <span className={css.path} title={visible(path)}>
      <code>{visible(path.slice(cut))}</code>
      {cut > 0 && <small className="dim">{visible(path.slice(0, cut))}</small>}
    </span>
  );
}

function Standing({ session }: Props): ReactNode {
  const [t, common, format, nameOf] = [useT(), useCommon(), useFormat(), useAgentName()];
  const { context, verification, model } = session;
  const unknown = <span className="dim">{t('unknown')}</span>;
  // A run checks again before it merges. Nothing does that here.
  const means = verification === 'stale' ? t('stale') : undefined;
  const fill = context && (
    <>
      <Badge tone={BRACKET_TONES[context.bracket]}>{t(`bracket.${context.bracket}`)}</Badge>
      <Gauge
        label={t('context')}
        percent={(100 * context.tokens) / context.limit}
        tone={BRACKET_TONES[context.bracket]}
      />
      <span className="dim">
        {t('tokensOf', { used: format.count(context.tokens), limit: format.count(context.limit) })}
      </span>
    </>
  );
  const facts: [string, ReactNode][] = [
    [
      t('status'),
      <>
        <StatusBadge status={session.status} />
        <Ago at={session.updated_at} />
      </>,
    ],
    [t('folder'), <code>{visible(session.folder)}</code>],
    [common('agent'), nameOf(session.agent)],
    [common('model'), model ? visible(model) : unknown],
    [t('context'), fill ?? unknown],
    [t('verification'), verification ? <Verdict label={verification} means={means} /> : unknown],
    [t('started'), format.moment(session.started_at)],
  ];
  return (
    <Card>
      <Facts facts={facts} />
      <Figures
        figures={[
          [t('prompts'), session.prompts],
          [t('recalled'), session.recalled],
          [t('toolCalls'), session.tools.reduce((sum, { calls }) => sum + calls, 0)],
          [t('subagents'), session.subagents],
          [t('compactions'), session.compactions],
        ]}
      />
    </Card>
  );
}

function Refusals({ session: { refusals } }: Props): ReactNode {
  const t = useT();
  const settings = (
    <Link href="/settings/gates" className={home.link}>
      {t('gateSettings')}
    </Link>
  );
  return (
    <Section title={t('refusals')} count={refusals.length} action={settings}>
      <Card>
        {refusals.length === 0 && <Empty small icon={ShieldCheck} title={t('noRefusals')} />}
        {refusals.toReversed().map(({ at, gate, subject }, index) => (
          <Line
            key={index}
            title={t(`gate.${gate}`)}
            text={gate === 'check_before_stop' ? t('sentBack') : <code>{visible(subject)}</code>}
          >
            <Ago at={at} />
          </Line>
        ))}
      </Card>
    </Section>
  );
}
