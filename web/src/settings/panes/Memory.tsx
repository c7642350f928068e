// What code search and learnings may download, add to a turn, and spend.

import type { ReactNode } from 'react';
import { Card } from '../../ui/Page';
import { SwitchSetting, TextSetting } from '../fields';
import { useT } from '../messages';

export function Memory(): ReactNode {
  const t = useT();
  return (
    <Card>
      <SwitchSetting path={['memory', 'vectors']} title={t('vectors')} text={t('vectorsText')} usual />
      <TextSetting path={['memory', 'recall']} title={t('recall')} text={t('recallText')} placeholder="400" />
      <MeditateSetting />
    </Card>
  );
}

export function MeditateSetting(): ReactNode {
  const t = useT();
  return <SwitchSetting path={['memory', 'meditate']} title={t('meditate')} text={t('meditateText')} />;
}
