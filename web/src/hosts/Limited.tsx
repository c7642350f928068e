// Stands in for what this device's rights do not reach.

import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Note } from '../ui/Status';
import { limit } from './here';
import { useT } from './messages';

export function Limited(): ReactNode {
  const t = useT();
  return (
    <Note icon={Lock}>
      {limit()} <span className="dim">{t('limitHint')}</span>
    </Note>
  );
}
