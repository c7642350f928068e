// The launch card's part for an issue: what GitHub says of it, what stands in the way, and how far an epic's stories are.

import { ExternalLink, History, Lightbulb, RotateCcw, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '../app/address';
import { visible } from '../code/text';
import { useCommon } from '../i18n/common';
import { AFRESH, type Card, valueOf } from '../launch/useLaunch';
import type { EpicStory, IssueView } from '../protocol/generated';
import { refresh, useAction } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Field, Input } from '../ui/Field';
import { Failure, Loading } from '../ui/States';
import { Note, StatusIcon } from '../ui/Status';
import css from './Issue.module.css';
import { type IssueKind, issueNamed } from './kind';
import type { Lookup } from './lookup';
import { useT } from './messages';
import { resetEpic } from './reset';
import { runToTakeUp, standingOf } from './standing';

interface Props {
  card: Card;
  /** Closes the card. */
  leave: () => void;
}

export function IssueField({ card: { task } }: { card: Card }): ReactNode {
  const t = useT();
  return (
    <Field label={t('field')} hint={t('fieldHint')}>
      <Input
        autoFocus
        placeholder="#42"
        value={task.text}
        onChange={(event) => task.set(event.target.value)}
      />
    </Field>
  );
}

/** With another workflow, it only points out a task that is an issue's name. */
export function Issue({ card, leave }: Props): ReactNode {
  const t = useT();
  const { issue, typed } = card;
  if (!issue) {
    const isNamed = !card.workflow && !/^\d+$/.test(typed.task) && issueNamed(typed.task);
    return isNamed && <Instead card={card} kind="issue" text={t('looksLikeIssue')} />;
  }
  const { data, error } = issue.found;
  if (!issue.named) return null;
  if (error) return <Failure error={error} retry={() => refresh('issue/get', 'run/plan')} />;
  return data ? <Found card={card} leave={leave} lookup={issue} issue={data} /> : <Loading rows={1} />;
}

function Instead({ card, kind, text }: { card: Card; kind: IssueKind; text: string }): ReactNode {
  const t = useT();
  const workflow = valueOf(card.workflows, `builtin:${kind}`);
  const action = workflow !== undefined && (
    <Button small onClick={() => card.change({ ...AFRESH, workflow })}>
      {t('use', { name: kind })}
    </Button>
  );
  return (
    <Note tone="accent" icon={Lightbulb} action={action}>
      {text}
    </Note>
  );
}

function Found({ card, leave, lookup, issue }: Props & { lookup: Lookup; issue: IssueView }): ReactNode {
  const t = useT();
  const { kind, obstacle } = lookup;
  const run = runToTakeUp(issue, kind);
  const notice = (text: string) => (
    <Note tone={obstacle ? 'bad' : 'warn'} icon={TriangleAlert}>
      {text}
    </Note>
  );
  if (obstacle === 'elsewhere') return notice(t(obstacle));
  return (
    <section className={css.issue} aria-label={t('found')}>
      <a href={/^https?:/.test(issue.url) ? issue.url : undefined} target="_blank" rel="noreferrer">
        #{issue.number} {visible(issue.title)}
        <ExternalLink />
      </a>
      {obstacle === 'noStory' ? (
        <Instead card={card} kind="issue" text={t(obstacle)} />
      ) : (
        obstacle && notice(t(obstacle))
      )}
      {!obstacle && kind === 'issue' && issue.is_epic && (
        <Instead card={card} kind="epic" text={t('looksLikeEpic')} />
      )}
      {kind === 'epic' && !obstacle && <Stories epic={issue} leave={leave} />}
      {kind === 'epic' &&
        issue.left_out.map((reason) => (
          <p key={reason} className="dim">
            {t('leftOut', { reason })}
          </p>
        ))}
      {!obstacle && run && <Note icon={History}>{t('hasRun', { run: run.id })}</Note>}
      {!obstacle &&
        !run &&
        kind !== 'ticket' &&
        notice(t(card.args.strategy === 'auto-merge' ? 'merges' : 'pushes'))}
    </section>
  );
}

function Stories({ epic, leave }: { epic: IssueView; leave: () => void }): ReactNode {
  const t = useT();
  const resetting = useAction(() => resetEpic(epic));
  const done = epic.stories.filter((it) => it.is_closed || it.is_landed || it.is_ticked).length;
  return (
    <>
      <div className={css.progress}>
        <span className="dim figures">{t('progress', { done, count: epic.stories.length })}</span>
        {epic.runs.length > 0 && (
          <Button small icon={RotateCcw} busy={resetting.isPending} onClick={() => resetting.mutate()}>
            {t('reset')}…
          </Button>
        )}
      </div>
      <ol className={css.stories} aria-label={t('stories')} tabIndex={0}>
        {epic.stories.map((story) => (
          <Story key={story.number} epic={epic} story={story} leave={leave} />
        ))}
      </ol>
    </>
  );
}

function Story({ epic, story, leave }: { epic: IssueView; story: EpicStory; leave: () => void }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const it = standingOf(epic, story);
  const title = (
    <span className="truncate spacer" title={story.title}>
      <span className="dim figures">#{story.number}</span> {visible(story.title)}
    </span>
  );
  if (typeof it === 'string') {
    return (
      <li>
        <StatusIcon status={it === 'toDo' ? 'pending' : 'done'} />
        {title}
        <span className="dim">{t(it)}</span>
      </li>
    );
  }
  const open = () => {
    leave();
    navigate(`/r/${it.id}`);
  };
  return (
    <li>
      <StatusIcon status={it.status === 'done' ? 'waiting' : it.status} />
      {title}
      <Button small look="quiet" onClick={open}>
        {it.status === 'done' ? t('proposed') : common(`status.${it.status}`)} · {it.id}
      </Button>
    </li>
  );
}
