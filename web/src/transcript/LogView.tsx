// One log.

import type { ReactNode } from 'react';
import type { LogId } from '../protocol/generated';
import { Loading } from '../ui/States';
import { useT } from './messages';
import { lastPage } from './stretch';
import { Transcript } from './Transcript';
import { useFeed } from './useFeed';

/** One log, of a turn or of a command, followed while it grows. It fills its parent. */
export function LogView({ log }: { log: LogId }): ReactNode {
  return <Log key={log} log={log} />;
}

function Log({ log }: { log: LogId }): ReactNode {
  const t = useT();
  const [feed, state] = useFeed({ log });
  const [part] = state.parts;
  return (
    <Transcript feed={feed} state={state} label={t('log')} wide>
      {!part && !state.error && <Loading />}
      {part && state.rows.length === 0 && (
        <p className="dim">{t(lastPage(part).ended ? 'noOutput' : 'noOutputYet')}</p>
      )}
    </Transcript>
  );
}
