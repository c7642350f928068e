// The gates of sessions in the person's own terminal.

import type { ReactNode } from 'react';
import { useT } from '../../outside/messages';
import { Card } from '../../ui/Page';
import { SwitchSetting } from '../fields';
import { Aside } from '../parts';

const GATES = [
  'guard',
  'memory_first',
  'task_first',
  'context',
  'check_before_pr',
  'check_before_stop',
] as const;

export function Gates(): ReactNode {
  const t = useT();
  return (
    <>
      <Card>
        {GATES.map((gate) => (
          <SwitchSetting
            key={gate}
            path={['gates', gate]}
            title={t(`gate.${gate}`)}
            text={t(`gateText.${gate}`)}
            usual
          />
        ))}
      </Card>
      <Aside>{t('projectGates')}</Aside>
    </>
  );
}
