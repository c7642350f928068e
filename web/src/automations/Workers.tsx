// What the daemon does in the background, and whether it starts at login.

import { Circle, CircleCheck, CircleMinus, Coins, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import type { BackgroundWorker, ScheduleBoard } from '../protocol/generated';
import { Line } from '../settings/parts';
import { Card, Sheet } from '../ui/Page';
import { Ago, Badge, Note } from '../ui/Status';
import { useT } from './messages';
import { Due, NoService } from './parts';

const STATES = {
  idle: [Circle, 'neutral'],
  working: [LoaderCircle, 'accent'],
  off: [CircleMinus, 'neutral'],
} as const;

export function Workers({ board: { workers, service } }: { board: ScheduleBoard }): ReactNode {
  const t = useT();
  return (
    <Sheet>
      <NoService service={service} />
      {service.installed && (
        <Note icon={CircleCheck}>
          {t('hasService')} <code>{service.path}</code>
        </Note>
      )}
      <Card>
        {workers.map((worker) => (
          <Worker key={worker.id} worker={worker} />
        ))}
      </Card>
    </Sheet>
  );
}

function Worker({ worker }: { worker: BackgroundWorker }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const { id, description, state, last_at, next_at, spends_tokens } = worker;
  const text = (
    <>
      <p>{phrase(description)}</p>
      {last_at !== null && (
        <p>
          {t('lastBegan')} <Ago at={last_at} />
        </p>
      )}
      {next_at !== null && (
        <p>
          {t('wakes')} <Due at={next_at} />
        </p>
      )}
    </>
  );
  const marks = spends_tokens && <Badge icon={Coins}>{t('spendsTokens')}</Badge>;
  return (
    <Line title={t(`worker.${id}`)} marks={marks} text={text}>
      <Badge icon={STATES[state][0]} tone={STATES[state][1]}>
        {t(`workerIs.${state}`)}
      </Badge>
    </Line>
  );
}
