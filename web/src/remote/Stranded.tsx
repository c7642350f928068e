// What the cockpit shows of a host that will not have it, with the way back. From a removed host it goes back itself.

import { ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import css from '../app/Shell.module.css';
import { useConnection } from '../protocol/client';
import { Button } from '../ui/Button';
import { Empty } from '../ui/States';
import { currentHost, switchHost, useHosts } from './hosts';
import { useT } from './messages';

export function Stranded(): ReactNode {
  const t = useT();
  const { status, problem } = useConnection();
  const name = useHosts(({ hosts }) => hosts.find((it) => it.key === currentHost)?.name) ?? t('theHost');
  const isRevoked = status === 'revoked';
  const back = (
    <Button look="primary" onClick={() => switchHost('')}>
      {t('back')}
    </Button>
  );
  return (
    <main className={css.shell}>
      <Empty icon={ShieldOff} title={t(isRevoked ? 'revoked' : 'otherRelease', { name })} action={back}>
        {isRevoked ? t('newCode') : [problem?.message, problem?.hint].filter(Boolean).join('. ')}
      </Empty>
    </main>
  );
}
