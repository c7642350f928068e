// A long run's stages, with the present one unfolded. Each step that has a log opens it.

import clsx from 'clsx';
import { ScrollText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { showLog } from '../gates/LogDialog';
import { usePhrase } from '../gates/phrases';
import type { StepView } from '../protocol/generated';
import { StepTime, useStepTitle } from '../runs/StepFacts';
import { Button } from '../ui/Button';
import { Fold } from '../ui/Fold';
import { StatusIcon } from '../ui/Status';
import { useT } from './messages';
import { isLive, isSkipped, type Part, presentIn } from './headings';
import css from './Outline.module.css';

export function Outline({ parts }: { parts: Part[] }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const [showsAll, setShowsAll] = useState(false);
  const present = presentIn(parts);
  const skipped = parts.filter(isSkipped).length;
  return (
    <div className={css.outline}>
      <ol aria-label={t('outline')}>
        {parts.map((part) => {
          const { key, step, heading, work, bookkeeping } = part;
          if (isSkipped(part) && !showsAll) return null;
          const isPresent = part === present && step.status !== 'done';
          const title = [phrase(heading), step.lane].filter(Boolean).join(' · ');
          const mark = <StatusIcon status={isSkipped(part) ? 'skipped' : step.status} />;
          const time = (
            <small className="dim figures">
              <StepTime step={step} />
            </small>
          );
          return (
            <li key={key} aria-current={isPresent ? 'step' : undefined}>
              {(part.branches.length > 0 ? work.length + bookkeeping.length > 0 : step.log || step.error) ? (
                <Fold row lead={mark} title={title} marks={time} open={isPresent}>
                  <Work part={part} />
                </Fold>
              ) : (
                <p className={clsx(css.plain, (step.status === 'pending' || isSkipped(part)) && css.idle)}>
                  {mark}
                  <span className="spacer">{title}</span>
                  {time}
                </p>
              )}
            </li>
          );
        })}
      </ol>
      {skipped > 0 && (
        <Button small look="quiet" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? t('hideSkipped') : t('showSkipped', { count: skipped })}
        </Button>
      )}
    </div>
  );
}

function Work({ part: { work, bookkeeping } }: { part: Part }): ReactNode {
  const t = useT();
  const [showsAll, setShowsAll] = useState(work.length === 0);
  const shown = showsAll
    ? [...work, ...bookkeeping].sort((a, b) => (a.step.started_at ?? 0) - (b.step.started_at ?? 0))
    : work;
  return (
    <div className={css.work}>
      {shown.map(({ key, step }) => (
        <StepLine key={key} step={step} />
      ))}
      {!showsAll && bookkeeping.length > 0 && (
        <button type="button" className={clsx(css.step, 'dim')} onClick={() => setShowsAll(true)}>
          {t('bookkeeping', { count: bookkeeping.length })}
        </button>
      )}
    </div>
  );
}

export function StepLine({ step }: { step: StepView }): ReactNode {
  const [phrase, titleOf] = [usePhrase(), useStepTitle()];
  const { id, heading, lane, status, activity, error, log } = step;
  const name = [lane, heading ? phrase(heading) : id.replaceAll('_', ' ')].filter(Boolean).join(' · ');
  const said = (isLive(step) && activity) || (status === 'failed' && error?.split('\n', 1)[0]);
  const words = said ? phrase(said) : titleOf(step);
  const line = (
    <>
      <StatusIcon status={status} />
      <span className="truncate">{name}</span>
      <span className="dim truncate spacer" title={words}>
        {words}
      </span>
    </>
  );
  return log ? (
    <button type="button" className={css.step} onClick={() => showLog(log, name)}>
      {line}
      <ScrollText className="dim" />
    </button>
  ) : (
    <p className={css.step}>{line}</p>
  );
}
