// One stage: its conversation, document or report, and while the run is there, its gates and its composer.

import { History, Rewind } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import chat from '../chat/Chat.module.css';
import { GateCard } from '../gates/GateCard';
import { usePhrase } from '../gates/phrases';
import type { RunView, StageView } from '../protocol/generated';
import { canRewindTo, rewind } from '../runs/control';
import { Button } from '../ui/Button';
import { Segments } from '../ui/Field';
import { Fold } from '../ui/Fold';
import { Sheet } from '../ui/Page';
import { Note, Spinner } from '../ui/Status';
import { Document } from './Document';
import { FollowUp } from './FollowUp';
import { Lanes } from './Lanes';
import { useT } from './messages';
import { Report } from './ReviewFold';
import css from './Stages.module.css';

const Outcome = lazy(async () => ({ default: (await import('../runs/Summary')).Outcome }));
const Warnings = lazy(async () => ({ default: (await import('../runs/Summary')).Warnings }));

type View = 'conversation' | 'document' | 'report';

interface Props {
  run: RunView;
  stage: StageView;
  isPresent: boolean;
}

export function Stage({ run, stage, isPresent }: Props): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const [picked, setPicked] = useState<View>();
  /** The lane that a follow-up is for; `null` for all. */
  const [aim, setAim] = useState<string | null>(null);
  const document = run.documents.find((it) => it.stage === stage.id);
  const hasReport = run.review?.stage === stage.id;
  const views = (['conversation', 'document', 'report'] as const).filter(
    (view) => ({ conversation: true, document, report: hasReport })[view],
  );
  const usual = hasReport && stage.status !== 'running' ? 'report' : 'conversation';
  const view = views.find((it) => it === picked) ?? usual;
  const canRollBack = !isPresent && canRewindTo(run, stage);
  const activity = run.activity ?? run.steps.find(({ activity }) => activity)?.activity;
  return (
    <>
      {(views.length > 1 || canRollBack) && (
        <div className={css.bar}>
          {views.length > 1 && (
            <Segments
              label={t('view')}
              value={view}
              options={views.map((value) => ({ value, label: t(value) }))}
              onChange={setPicked}
            />
          )}
          <span className="spacer" />
          {canRollBack && (
            <Button small icon={Rewind} onClick={() => rewind(run, stage.id)}>
              {t('rollBack')}
            </Button>
          )}
        </div>
      )}
      {view === 'conversation' ? (
        <Lanes stage={stage} aim={aim} onAim={setAim} />
      ) : (
        <Sheet>
          {view === 'report' ? (
            <Report run={run} />
          ) : (
            document && <Document run={run.id} document={document} />
          )}
        </Sheet>
      )}
      <div className={`${chat.foot} ${css.foot}`}>
        {isPresent ? (
          <>
            <Suspense>
              {(run.error || run.ended_at !== null) && <Outcome run={run} />}
              {stage === run.stages[0] && run.warnings.length > 0 && <Warnings run={run} />}
            </Suspense>
            {activity && (
              <p className={css.activity}>
                <Spinner />
                {phrase(activity)}
              </p>
            )}
            {run.gates.length > 0 && (
              <section className={`${chat.gates} ${css.gates}`} aria-label={t('gates')}>
                {run.gates.map((gate) => (
                  <GateCard key={gate.id} gate={gate} />
                ))}
              </section>
            )}
            {run.ended_at === null && (
              <FollowUp
                run={run}
                stage={stage}
                aim={aim}
                onAim={setAim}
                onSent={() => setPicked('conversation')}
              />
            )}
          </>
        ) : stage.status === 'stale' ? (
          <Note tone="warn" icon={History}>
            {t('isStale')}
          </Note>
        ) : (
          stage.note && (
            <Fold title={t('leftWith')} detail={stage.note}>
              <p className={css.note} tabIndex={0}>
                {stage.note}
              </p>
            </Fold>
          )
        )}
      </div>
    </>
  );
}
