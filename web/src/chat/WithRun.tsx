// While a run that a chat has started is under way, its stages or its overview take the chat's place.

import { Flag } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useSearchParams } from 'wouter';
import { defineMessages } from '../i18n/messages';
import { useOverview, useRun } from '../protocol/watches';
import { hasOverview } from '../record/outlined';
import { RunRow } from '../runs/RunRow';
import { records } from '../state/records';
import { Button } from '../ui/Button';
import { Loading } from '../ui/States';
import css from './Chat.module.css';

const { useT } = defineMessages({
  startedRun: ['The run that this chat started', '此对话启动的运行'],
  showStages: ['Show the stages', '查看阶段'],
});

const InChat = lazy(async () => ({ default: (await import('../stages/InChat')).InChat }));

/** By chat: the run whose stages the person has left for the chat's own conversation. */
const left = records<string | null>('left-run', 1, null);

/** `children` are the chat, and are not loaded while the stages show. */
export function WithRun({ session = '', children }: { session?: string; children: ReactNode }): ReactNode {
  const t = useT();
  const overview = useOverview().data;
  const [search] = useSearchParams();
  const [leftRun, setLeft] = left.useRecord(session);
  // Stages that are in view stay there when the run ends, to show how it did.
  const [shown, setShown] = useState<string | null>(null);
  const own = overview?.runs.filter(({ chat }) => chat === session) ?? [];
  const live = own.find(({ ended_at }) => ended_at === null);
  const run = live ?? own.find(({ id }) => id === shown) ?? own[0];
  const isAsking = !!overview?.gates.some((gate) => gate.session === session);
  const isWanted = isAsking || search.has('turn') || leftRun === live?.id;
  const view = useRun(run?.ribbon ? null : run?.id).data;
  const hasStages = !!run?.ribbon || (!!view && hasOverview(view));
  if (live && hasStages && shown !== live.id && !isWanted) setShown(live.id);

  if (run && shown === run.id) {
    const leave = () => {
      setLeft(run.id);
      setShown(null);
    };
    return (
      <Suspense fallback={<Loading rows={6} />}>
        <InChat key={run.id} run={run.id} isAsking={isAsking} onLeave={leave} />
      </Suspense>
    );
  }
  const enter = (id: string) => {
    setLeft(null);
    setShown(id);
  };
  return (
    <div className={css.chat}>
      {run && (
        <section className={css.started} aria-label={t('startedRun')}>
          <RunRow run={run} />
          {hasStages && (
            <Button small icon={Flag} aria-label={t('showStages')} onClick={() => enter(run.id)}>
              <span className="wide-only">{t('showStages')}</span>
            </Button>
          )}
        </section>
      )}
      <Suspense fallback={<Loading rows={6} />}>{children}</Suspense>
    </div>
  );
}
