// The offer, on a first visit, to distil lessons without being asked.

import type { ReactNode } from 'react';
import { useSettings } from '../settings/config';
import { MeditateSetting } from '../settings/panes/Memory';
import { useT } from '../settings/messages';
import { Card, Section } from '../ui/Page';
import { Loaded } from '../ui/States';

export function Offer(): ReactNode {
  const t = useT();
  return (
    <Section title={t('memory')}>
      <Card>
        <Loaded from={useSettings()} rows={2}>
          {() => <MeditateSetting />}
        </Loaded>
      </Card>
    </Section>
  );
}
