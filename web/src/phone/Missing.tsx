// What the browser withholds from a page on plain HTTP, and how to get it.

import { LockOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { Note } from '../ui/Status';
import { useT } from './messages';

export function Missing(): ReactNode {
  const t = useT();
  return (
    !isSecureContext && (
      <Note tone="warn" icon={LockOpen}>
        <strong>{t('insecure')}</strong>
        <p>{t('insecureText')}</p>
        <p>{t('insecureCure')}</p>
      </Note>
    )
  );
}
