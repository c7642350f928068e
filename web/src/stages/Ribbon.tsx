// The top of a staged run: where it stands, every stage and hook, and how it goes on.

import { Pause, Play, ScrollText, TriangleAlert, Webhook } from 'lucide-react';
import { Fragment, type ReactNode, useEffect, useRef } from 'react';
import { showLog } from '../gates/LogDialog';
import { useT as useGateWords } from '../gates/messages';
import { usePhrase } from '../gates/phrases';
import { may, offers } from '../hosts/here';
import { useCommon } from '../i18n/common';
import type { HookView, RunView, StageView } from '../protocol/generated';
import { useAction, useAgentName } from '../protocol/queries';
import { control, pause, resume } from '../runs/control';
import { useT as useRunWords } from '../runs/messages';
import { Button, IconButton, Tip } from '../ui/Button';
import { Switch } from '../ui/Field';
import { Badge, StatusIcon } from '../ui/Status';
import { isReused, presentStage } from './lookup';
import { useT } from './messages';
import css from './Ribbon.module.css';

interface Props {
  run: RunView;
  /** `null` for the result. */
  chosen: StageView | null;
  onChoose: (stage: StageView | null) => void;
  /** Further actions. */
  children?: ReactNode;
}

export function Ribbon({ run, chosen, onChoose, children }: Props): ReactNode {
  const [t, common, gateWords] = [useT(), useCommon(), useGateWords()];
  const [phrase, nameOf] = [usePhrase(), useAgentName()];
  const { ribbon, stages } = run;
  const present = presentStage(run);
  const track = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const button = track.current?.querySelector('[aria-pressed=true]');
    button?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [chosen?.id]);

  const first = run.hooks.filter(({ when }) => when === 'before-run');
  const last = run.hooks.filter(({ when }) => when === 'after-run');
  const after = (stage?: StageView) => run.hooks.filter((hook) => !!stage && hook.stage === stage.id);
  const index = chosen ? stages.indexOf(chosen) : stages.length;
  // Those on either side of what is chosen.
  const near = [...(index === 0 ? first : after(stages[index - 1])), ...(chosen ? after(chosen) : last)];
  const reports = near.filter(({ status }) => status !== 'pending' && status !== 'stale');
  const marks = (hooks: HookView[]) => hooks.map((hook) => <HookMark key={hook.id} hook={hook} />);
  return (
    <section className={css.ribbon} aria-label={t('progress')}>
      <div className={css.head}>
        <p role="status" className="truncate">
          {present && ribbon ? (
            <>
              <span className="dim figures">
                {gateWords('ribbon', { number: ribbon.number, total: ribbon.total })} ·{' '}
              </span>
              <strong>{phrase(ribbon.title)}</strong>
              {ribbon.agents.length > 0 && (
                <span className="dim"> · {ribbon.agents.map(nameOf).join(', ')}</span>
              )}
            </>
          ) : (
            <strong>{common(`status.${run.status}`)}</strong>
          )}
        </p>
        <div className={css.controls}>
          <Pace run={run} />
          {children}
        </div>
      </div>
      <ol ref={track} className={css.track} aria-label={t('stages')}>
        {marks(first)}
        {stages.map((stage) => (
          <Fragment key={stage.id}>
            <li>
              <button
                type="button"
                aria-pressed={stage === chosen}
                aria-current={stage === present ? 'step' : undefined}
                onClick={() => onChoose(stage)}
              >
                <StageMark run={run} stage={stage} />
                <span className="truncate">{phrase(stage.title)}</span>
                {stage.status === 'stale' ? (
                  <Badge tone="warn" aria-hidden>
                    {common('status.stale')}
                  </Badge>
                ) : (
                  isReused(stage) && <Badge title={t('reusedText')}>{t('reused')}</Badge>
                )}
              </button>
            </li>
            {marks(after(stage))}
          </Fragment>
        ))}
        {marks(last)}
        <li>
          <button
            type="button"
            aria-pressed={!chosen}
            aria-current={present ? undefined : 'step'}
            onClick={() => onChoose(null)}
          >
            <StatusIcon status={present ? 'pending' : run.status} />
            {t('result')}
          </button>
        </li>
      </ol>
      {reports.length > 0 && (
        <ul className={css.reports} aria-label={t('hooks')}>
          {reports.map((hook) => (
            <HookReport key={hook.id} hook={hook} />
          ))}
        </ul>
      )}
    </section>
  );
}

/** A review that the person has overruled is done, but has not passed. */
function StageMark({ run, stage: { id, status } }: { run: RunView; stage: StageView }): ReactNode {
  const t = useT();
  const { review } = run;
  if (status === 'done' && review?.stage === id && review.verdict !== 'can-merge')
    return <TriangleAlert role="img" aria-label={t(`verdict.${review.verdict}`)} className={css.overruled} />;
  return <StatusIcon status={status === 'failed' && run.status === 'aborted' ? 'aborted' : status} />;
}

function Pace({ run }: { run: RunView }): ReactNode {
  const [t, runWords] = [useT(), useRunWords()];
  const action = useAction((act: (run: RunView) => Promise<void>) => act(run));
  const auto = useAction((on: boolean) => control(run, { type: 'auto', on }));
  const isHeld = offers(run, 'resume');
  return (
    <>
      {run.ended_at === null && may('full') && (
        <label className={css.auto} title={t('autoText')}>
          <Switch label={t('auto')} checked={run.auto} onChange={(on) => auto.mutate(on)} />
          {t('auto')}
        </label>
      )}
      {(isHeld || offers(run, 'pause')) && (
        <Button
          small
          look={isHeld ? 'primary' : 'plain'}
          icon={isHeld ? Play : Pause}
          busy={action.isPending}
          onClick={() => action.mutate(isHeld ? resume : pause)}
        >
          {runWords(isHeld ? 'resume' : 'pause')}
        </Button>
      )}
    </>
  );
}

function HookMark({ hook: { title, status, report, log } }: { hook: HookView }): ReactNode {
  const name = useT()('hook', { title });
  return (
    <li>
      <Tip text={report ? `${name} · ${report}` : name}>
        <button
          type="button"
          className={css.hook}
          aria-disabled={!log || undefined}
          onClick={() => log && showLog(log, title)}
        >
          <Webhook />
          <StatusIcon status={status} />
          <span className="unseen">{name}</span>
        </button>
      </Tip>
    </li>
  );
}

function HookReport({ hook: { title, status, report, log } }: { hook: HookView }): ReactNode {
  const [t, common, phrase] = [useT(), useCommon(), usePhrase()];
  return (
    <li>
      <StatusIcon status={status} />
      <strong className="truncate">{title}</strong>
      <span className="dim truncate spacer" title={report ?? undefined}>
        {report ? phrase(report) : common(`status.${status}`)}
      </span>
      {log && (
        <IconButton
          small
          icon={ScrollText}
          label={t('hookLog', { title })}
          onClick={() => showLog(log, title)}
        />
      )}
    </li>
  );
}
