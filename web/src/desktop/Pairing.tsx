// Asks before a pairing link is used, since any page or message can make the system open one.

import type { ReactNode } from 'react';
import { words } from '../hosts/words';
import { CallError } from '../protocol/link';
import { useAction } from '../protocol/queries';
import { parseCode } from '../remote/code';
import { addHost, currentHost, type KnownHost, switchHost } from '../remote/hosts';
import { Button } from '../ui/Button';
import { Dialog, show } from '../ui/Dialog';
import { Failure } from '../ui/States';
import { toast } from '../ui/toast';
import css from './desktop.module.css';
import { t, useT } from './messages';

interface Offer {
  code: string;
  name: string;
  routes: string[];
}

function read(link: string): Offer {
  const fields = link.slice(link.indexOf('?', link.search(/pair\/?\?/i)) + 1);
  // Readers of a pasted code forgive much. With none of that here, the daemon dials just what is shown.
  if (/[^\w%&=+.*~:/@[\]-]/.test(fields)) throw new CallError('invalid', t('damaged'));
  const code = `flowsmith://pair?${fields}`;
  const { name } = parseCode(code);
  const all = (field: string) => new URLSearchParams(fields).getAll(field);
  return { code, name, routes: [...all('a'), ...all('x').map((it) => `ssh ${it}`), ...all('r')] };
}

export async function offerPairing(link: string): Promise<void> {
  const offer = read(link);
  const host = await show<KnownHost>((close) => <Question {...offer} close={close} />);
  if (!host) return;
  toast.success(words('added', { name: host.name }), {
    duration: 10_000,
    action: host.key !== currentHost && { label: words('goThere'), onClick: () => switchHost(host.key) },
  });
}

/** The focus starts on Cancel, so that a key meant for another window pairs nothing. */
function Question({ code, name, routes, close }: Offer & { close: (host?: KnownHost) => void }): ReactNode {
  const t = useT();
  const adding = useAction(async () => close(await addHost(code)), { inline: true });
  const pair = (
    <Button look="primary" busy={adding.isPending} onClick={() => adding.mutate()}>
      {words('pair')}
    </Button>
  );
  return (
    <Dialog
      title={t('pairTitle', { name })}
      description={t('pairText')}
      onClose={() => close()}
      actions={pair}
    >
      <ul className={css.routes} aria-label={t('routes')}>
        {routes.map((route, index) => (
          <li key={index} className="mono">
            {route}
          </li>
        ))}
      </ul>
      {adding.error && <Failure error={adding.error} />}
    </Dialog>
  );
}
