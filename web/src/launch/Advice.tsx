// What might be better than this start: another workflow, or an unfinished run.

import { History, Lightbulb } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '../app/address';
import { usePhrase } from '../gates/phrases';
import { call, newCommand } from '../protocol/client';
import type { RunSummary } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Ago, Note, StatusIcon } from '../ui/Status';
import { withTrust } from '../workspaces/trust';
import css from './Launch.module.css';
import { useT } from './messages';
import { AFRESH, type Card, valueOf } from './useLaunch';

const MOST = 3;

/** `leave` closes the card. */
export function Advice({ card, leave }: { card: Card; leave: () => void }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const { advice = [] } = card.forTask ?? {};
  const resumable = card.issue ? [] : (card.plan.data?.preview?.resumable ?? []);
  return (
    <>
      {advice.map(({ text, workflow: name }, index) => {
        const workflow = name === null ? undefined : valueOf(card.workflows, name);
        const action = workflow !== undefined && workflow !== card.workflow && (
          <Button small onClick={() => card.settle({ ...AFRESH, args: card.args, workflow })}>
            {t('switchTo', { name: name?.replace(/^builtin:/, '') ?? '' })}
          </Button>
        );
        return (
          <div key={index} className={css.advice} role="status">
            <Note tone="accent" icon={Lightbulb} action={action}>
              {phrase(text)}
            </Note>
          </div>
        );
      })}
      {resumable.length > 0 && (
        <Note icon={History}>
          <strong>{t('unfinished', { count: resumable.length })}</strong>
          <ul className={css.unfinished}>
            {resumable.slice(0, MOST).map((run) => (
              <Unfinished key={run.id} run={run} leave={leave} />
            ))}
          </ul>
        </Note>
      )}
    </>
  );
}

function Unfinished({ run, leave }: { run: RunSummary; leave: () => void }): ReactNode {
  const t = useT();
  const { id, task, workflow, status, repos, started_at, ended_at } = run;
  const open = () => {
    leave();
    navigate(`/r/${id}`);
  };
  const resume = useAction(async () => {
    const goOn = () => call('run/control', { command: newCommand(), run: id, action: { type: 'resume' } });
    if (await withTrust(repos, goOn)) open();
  });
  return (
    <li>
      <StatusIcon status={status} />
      <span className="truncate spacer" title={task}>
        <span className="dim">{id}</span> {task || workflow}
      </span>
      <span className="wide-only">
        <Ago at={ended_at ?? started_at} />
      </span>
      <Button small aria-label={`${t('open')} ${id}`} onClick={open}>
        {t('open')}
      </Button>
      {ended_at !== null && (
        <Button
          small
          aria-label={`${t('resume')} ${id}`}
          busy={resume.isPending}
          onClick={() => resume.mutate()}
        >
          {t('resume')}
        </Button>
      )}
    </li>
  );
}
