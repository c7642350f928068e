// Says why a session takes no message.

import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { addressOf } from '../app/places';
import { may } from '../hosts/here';
import { Limited } from '../hosts/Limited';
import type { SessionView } from '../protocol/generated';
import { Button } from '../ui/Button';
import { Note } from '../ui/Status';
import { useT } from './messages';

export function Closed({ view }: { view?: SessionView }): ReactNode {
  const t = useT();
  const [, navigate] = useLocation();
  const owner = view?.parent ?? view?.run;
  if (!owner && !may('full')) return <Limited />;
  const action = owner && (
    <Button small onClick={() => navigate(addressOf(owner))}>
      {t(view?.parent ? 'openParent' : 'openRun')}
    </Button>
  );
  return (
    <Note icon={Lock} action={action}>
      {t(view?.parent ? 'ofDelegate' : view?.run ? 'ofRun' : 'ofArchived')}
    </Note>
  );
}
