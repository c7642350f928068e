// The runs that a run's steps have started, such as an epic's stories.

import type { ReactNode } from 'react';
import { useOverview } from '../protocol/watches';
import { Card, Row, Section } from '../ui/Page';
import { useT } from './messages';
import { RunRow } from './RunRow';

export function Children({ ids }: { ids: string[] }): ReactNode {
  const [t, runs] = [useT(), useOverview().data?.runs];
  return (
    <Section title={t('children')} count={ids.length}>
      <Card>
        {ids.map((id) => {
          // The overview has only the latest runs.
          const run = runs?.find((it) => it.id === id);
          return run ? (
            <RunRow key={id} run={run} narrow />
          ) : (
            <Row key={id} href={`/r/${id}`}>
              {id}
            </Row>
          );
        })}
      </Card>
    </Section>
  );
}
