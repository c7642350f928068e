// One learning: its text, who sees it, where it came from, and what a person can do about it.

import { EyeOff, GitBranch, History, Hourglass, Pencil, Trash2 } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Link } from 'wouter';
import { useCommands } from '../app/commands';
import { addressOf } from '../app/places';
import { visible } from '../code/text';
import { useFormat, useMinutes } from '../i18n/format';
import { call } from '../protocol/client';
import type { Learning, LearningOrigin } from '../protocol/generated';
import { useAction, useAgentName } from '../protocol/queries';
import { Button, CopyButton, IconButton } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Badge, Note } from '../ui/Status';
import { addressIn, amend, type Place } from './address';
import { editLearning } from './Editor';
import { hasExpired } from './following';
import css from './Memory.module.css';
import { useT } from './messages';
import { PlainText } from './PlainText';
import { refreshLearnings } from './queries';

export function Marks({ learning }: { learning: Learning }): ReactNode {
  const [t, now, { stale, reach }] = [useT(), useMinutes(), learning];
  return (
    <>
      {stale.length > 0 && (
        <Badge tone="warn" icon={History}>
          {t('scope.stale')}
        </Badge>
      )}
      {reach !== 'everyone' && (
        <Badge icon={reach === 'hidden' ? EyeOff : GitBranch}>{t(`reach.${reach}`)}</Badge>
      )}
      {learning.is_replaced && <Badge icon={GitBranch}>{t('replaced')}</Badge>}
      {hasExpired(learning, now) && <Badge icon={Hourglass}>{t('expired')}</Badge>}
    </>
  );
}

interface Props {
  place: Place;
  learning: Learning;
  close: ReactNode;
  onChange: (learning: Learning) => void;
}

export function LearningView({ place, learning, close, onChange }: Props): ReactNode {
  const [t, isExpired] = [useT(), hasExpired(learning, useMinutes())];
  const [{ folder }, { id, key, value, stale, reach, updated_at: seen }] = [place, learning];
  const change = useAction(async (everyone: boolean) =>
    onChange(await call('memory/edit', { folder, id, seen, everyone }).finally(refreshLearnings)),
  );
  const edit = async () => {
    const edited = await editLearning(folder, learning);
    if (edited) onChange(edited);
  };
  const remove = useAction(async () => {
    const question = { title: t('deleteTitle', { key }), text: t('deleteText'), action: t('delete') };
    if (!(await confirm({ ...question, danger: true }))) return;
    await call('memory/delete', { folder, id }).finally(refreshLearnings);
    amend({ id: '' });
  });
  useCommands([{ label: t('editLearning'), icon: Pencil, keys: 'e', run: edit }]);
  const button = (everyone: boolean) => (
    <Button
      needs="full"
      small
      busy={change.isPending && change.variables === everyone}
      onClick={() => change.mutate(everyone)}
    >
      {t(everyone ? 'share' : 'confirm')}
    </Button>
  );
  return (
    <section className={css.detail} aria-label={t('learning')}>
      <div className={css.bar}>
        <h2 className="truncate" title={key}>
          {visible(key)}
        </h2>
        <CopyButton text={value} />
        <IconButton
          small
          needs="full"
          icon={Pencil}
          label={t('editLearning')}
          keys="e"
          onClick={() => void edit()}
        />
        <IconButton small needs="full" icon={Trash2} label={t('delete')} onClick={() => remove.mutate()} />
        {close}
      </div>
      <div className={css.body} role="group" aria-label={key} tabIndex={0}>
        {stale.length > 0 && (
          <Note tone="warn" icon={History} action={button(false)}>
            {t('staleText', { count: stale.length })}
          </Note>
        )}
        {reach !== 'everyone' && (
          <Note icon={reach === 'hidden' ? EyeOff : GitBranch} action={button(true)}>
            {t(`reachText.${reach}`)}
          </Note>
        )}
        {isExpired && <Note icon={Hourglass}>{t('expiredText')}</Note>}
        <PlainText text={value} />
        <Facts place={place} learning={learning} />
      </div>
    </section>
  );
}

function Facts({ place, learning }: { place: Place; learning: Learning }): ReactNode {
  const [t, format, now] = [useT(), useFormat(), useMinutes()];
  const { namespace, tags, cites, stale, branch, origin, expires_at, metadata } = learning;
  const tagLinks = tags.map((tag) => (
    <Link key={tag} href={addressIn(place, 'learnings', { tag, id: learning.id })} className={css.link}>
      #{tag}
    </Link>
  ));
  const files = cites.map((path) => (
    <span key={path} className={css.cited}>
      <Link href={addressIn(place, '', { path })} className={css.link}>
        <code>{visible(path)}</code>
      </Link>
      {stale.includes(path) && <Badge tone="warn">{t('changed')}</Badge>}
    </span>
  ));
  const facts: [string, ReactNode][] = [
    [t('namespace'), namespace],
    [t('aliases'), learning.aliases.join(', ')],
    [t('tags'), tags.length > 0 && tagLinks],
    [t('cites'), cites.length > 0 && files],
    [t('origin'), <Origin {...origin} />],
    [t('branch'), branch && <code>{visible(branch)}</code>],
    [t('seenBy'), t(`seenBy.${hasExpired(learning, now) ? 'hidden' : learning.reach}`)],
    [t('expires'), expires_at === null ? t('never') : format.moment(expires_at)],
    [t('created'), format.moment(learning.created_at)],
    [t('updated'), learning.updated_at > learning.created_at && format.moment(learning.updated_at)],
    [t('used'), t('times', { count: learning.uses })],
    [t('metadata'), metadata !== null && <code>{JSON.stringify(metadata)}</code>],
  ];
  return (
    <dl className={css.facts}>
      {facts.map(
        ([name, fact]) =>
          fact && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{fact}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

function Origin({ source, author, agent, session, run }: LearningOrigin): ReactNode {
  const [t, nameOf] = [useT(), useAgentName()];
  return (
    <>
      <span>{[t(`source.${source}`), agent && nameOf(agent), author].filter(Boolean).join(' · ')}</span>
      {run && (
        <Link href={addressOf(run)} className={css.link}>
          {t('run', { id: run })}
        </Link>
      )}
      {session && (
        <Link href={addressOf(session)} className={css.link}>
          {t('session', { id: session })}
        </Link>
      )}
    </>
  );
}
