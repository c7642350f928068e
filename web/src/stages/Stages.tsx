// A staged run: the ribbon, and under it the present stage or the one that the person has chosen.

import { lazy, type ReactNode, Suspense, useState } from 'react';
import chat from '../chat/Chat.module.css';
import { usePhrase } from '../gates/phrases';
import type { RunView, StageView } from '../protocol/generated';
import { Button } from '../ui/Button';
import { Loading } from '../ui/States';
import { Note } from '../ui/Status';
import { presentStage } from './lookup';
import { useT } from './messages';
import { Ribbon } from './Ribbon';
import { Stage } from './Stage';
import css from './Stages.module.css';

const Result = lazy(async () => ({ default: (await import('./Result')).Result }));

/** It fills its parent. `children` are further actions for the ribbon. */
export function Stages({ run, children }: { run: RunView; children?: ReactNode }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const present = presentStage(run);
  /** `undefined` follows the run, and `null` is the result. */
  const [pinned, setPinned] = useState<string | null>();
  // Once the run is where the person looks, as after a rollback, they follow it again.
  if (pinned === (present?.id ?? null)) setPinned(undefined);
  const chosen = pinned === undefined ? present : (run.stages.find(({ id }) => id === pinned) ?? null);
  const choose = (stage: StageView | null) => setPinned(stage?.id ?? null);
  const title = present ? phrase(present.title) : t('result');
  const waits = run.gates.length > 0;
  return (
    <div className={chat.chat}>
      <Ribbon run={run} chosen={chosen} onChoose={choose}>
        {children}
      </Ribbon>
      {chosen ? (
        <Stage key={chosen.id} run={run} stage={chosen} isPresent={chosen === present} />
      ) : (
        <Suspense fallback={<Loading rows={6} />}>
          <Result run={run} isPresent={!present} />
        </Suspense>
      )}
      {chosen !== present && run.ended_at === null && (
        <div className={`${chat.foot} ${css.foot}`}>
          <Note
            tone={waits ? 'warn' : 'neutral'}
            action={
              <Button small onClick={() => choose(present)}>
                {t('toPresent', { title })}
              </Button>
            }
          >
            {t(waits ? 'waitsElsewhere' : 'elsewhere', { title })}
          </Note>
        </div>
      )}
    </div>
  );
}
