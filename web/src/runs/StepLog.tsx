// A step's attempts, and the log of the chosen one.

import { Rewind, ScrollText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Log } from '../gates/LogDialog';
import { useCommon } from '../i18n/common';
import type { LogEntry, RunView, StepView } from '../protocol/generated';
import type { Loadable } from '../protocol/watches';
import { IconButton } from '../ui/Button';
import { Picker } from '../ui/Menu';
import { Empty, Loaded } from '../ui/States';
import { Note } from '../ui/Status';
import { canRewindTo, rewind } from './control';
import { useT } from './messages';
import css from './Run.module.css';
import { StepTime } from './StepFacts';

interface Props {
  run: RunView;
  /** `null` stands for the set-up. */
  step: StepView | null;
  logs: Loadable<LogEntry[]>;
  /** When the person turns to an attempt of their own choice. */
  onPin?: () => void;
}

/** A gate checks the base after the work has failed. That log is later than the failure's, and is no evidence. */
function isOnBase(run: RunView, step: StepView, log: string): boolean {
  const order = (id: string) => Number(id.split('/')[1]);
  const evidence = run.projects.flatMap((project) => project.evidence);
  return (
    step.kind === 'gate' &&
    evidence.every((it) => it.log !== log) &&
    evidence.some((it) => it.fails_on_base !== null && !!it.log && order(it.log) < order(log))
  );
}

export function StepLog({ run, step, logs, onPin }: Props): ReactNode {
  const t = useT();
  const common = useCommon();
  const [picked, setPicked] = useState<string | null>(null);
  const own = (logs.data ?? []).filter(
    (it) => it.step === (step?.id ?? null) && it.lane === (step?.lane ?? null),
  );
  const log = picked ?? own.at(-1)?.log;
  const options = own.toReversed().map(({ log, attempt, title }) => {
    const isAlone = own.filter((it) => it.attempt === attempt).length === 1;
    const name = t('attemptNumber', { number: attempt });
    if (!step) return { value: log, label: title };
    return { value: log, label: isAlone ? name : `${name} · ${title}`, detail: isAlone ? title : undefined };
  });
  const pick = (next: string) => {
    setPicked(next === own.at(-1)?.log ? null : next);
    onPin?.();
  };
  const hasRun = !!step && step.attempts > 0;
  return (
    <>
      <div className={css.attempts}>
        {log && <Picker small label={t('attempt')} value={log} options={options} onChange={pick} />}
        {step && !picked && (
          <>
            <span className="figures">{common(`status.${step.status}`)}</span>
            <span className="dim figures">
              <StepTime step={step} />
            </span>
          </>
        )}
        <span className="spacer" />
        {step && canRewindTo(run, step) && (
          <IconButton small icon={Rewind} label={t('rewindHere')} onClick={() => rewind(run, step.id)} />
        )}
      </div>
      {step?.error && !picked && (
        <div className={css.stepError}>
          <Note tone={step.status === 'failed' ? 'bad' : 'neutral'}>{step.error.split('\n', 1)}</Note>
        </div>
      )}
      {log && step && isOnBase(run, step, log) && (
        <div className={css.stepError}>
          <Note>{t('onBase')}</Note>
        </div>
      )}
      <Loaded from={logs}>
        {() =>
          log ? (
            <Log log={log} />
          ) : (
            <Empty icon={ScrollText} title={t(hasRun ? 'silent' : 'noLog')}>
              {!hasRun && t('noLogText')}
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
