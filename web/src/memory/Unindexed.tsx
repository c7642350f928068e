// What stands in for the index of a folder that has none. Only its button makes one.

import { ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/Button';
import { Empty } from '../ui/States';
import { useT } from './messages';
import { useIndexing } from './queries';

export function Unindexed({ folder }: { folder: string }): ReactNode {
  const [t, indexing] = [useT(), useIndexing(folder)];
  const start = (
    <Button look="primary" busy={indexing.isPending} onClick={() => indexing.mutate(false)}>
      {t('index')}
    </Button>
  );
  return (
    <Empty icon={ScanSearch} title={t('unindexed')} action={start}>
      {t('unindexedText')}
    </Empty>
  );
}
