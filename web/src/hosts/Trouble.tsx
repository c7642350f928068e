// What is wrong between this device and the host that the page is on, and the ways out.

import { Ban, Info, RefreshCw, WifiOff, X } from 'lucide-react';
import { type ReactNode, useSyncExternalStore } from 'react';
import { useCommon } from '../i18n/common';
import { link, useConnection } from '../protocol/client';
import { currentHost, isPhone, switchHost, useHosts } from '../remote/hosts';
import { records } from '../state/records';
import { Button, IconButton } from '../ui/Button';
import { Empty } from '../ui/States';
import { add, remove } from './actions';
import { useHost } from './here';
import css from './hosts.module.css';
import { useT } from './messages';
import { useOtherRelease } from './parts';
import { useWords } from './words';

/** The pair of releases that the person has been told of. */
const told = records<string>('other-release', 1, '');

function onNetwork(changed: () => void): () => void {
  const over = new AbortController();
  for (const event of ['online', 'offline']) addEventListener(event, changed, { signal: over.signal });
  return () => over.abort();
}

/** Above the page, for what may pass or can be lived with. */
export function Notice(): ReactNode {
  const [words, common, host] = [useWords(), useCommon(), useHost()];
  const isLost = useConnection(({ status }) => status === 'lost');
  const isOnline = useSyncExternalStore(onNetwork, () => navigator.onLine);
  const release = useOtherRelease(host);
  const [known, tell] = told.useRecord(currentHost ?? '');
  const releases = `${release?.ours} ${release?.theirs}`;
  if (!host) return null;
  if (isLost) {
    return (
      <div role="alert" className={css.notice} data-tone="warn">
        <WifiOff />
        <p>
          <strong>{words('lost', { name: host.name })}</strong>{' '}
          {isPhone && !isOnline ? words('offline') : (isPhone && host.problem) || words('lostText')}
          {!isPhone && host.problem && (
            <small className="wide-only truncate" title={host.problem}>
              {host.problem.split('\n')[0]}
            </small>
          )}
        </p>
        <WayBack small />
      </div>
    );
  }
  if (!release || known === releases) return null;
  return (
    <div role="status" className={css.notice} data-tone="accent">
      <Info />
      <p>
        <strong>{words('release', { name: host.name, ...release })}</strong> {words('releaseText')}
      </p>
      <IconButton small icon={X} label={common('close')} onClick={() => tell(releases)} />
    </div>
  );
}

/** In place of the page, when trying again would not help. */
export function Shut(): ReactNode {
  const [words, common, host] = [useWords(), useCommon(), useHost()];
  const status = useConnection((it) => it.status);
  const why = status === 'revoked' ? 'revoked' : 'outdated';
  if (!host) return null;
  const actions = (
    <div className={css.ways}>
      {why === 'revoked' && (
        <Button look="primary" onClick={() => void add()}>
          {words('pairAgain')}
        </Button>
      )}
      {why === 'outdated' && (
        <Button look="primary" onClick={() => link.connect()}>
          {common('retry')}
        </Button>
      )}
      <WayBack />
      <Button look="quiet" onClick={() => void remove(host)}>
        {common('remove')}
      </Button>
    </div>
  );
  const icon = { revoked: Ban, outdated: RefreshCw }[why];
  return (
    <Empty icon={icon} title={words(why, { name: host.name })} action={actions}>
      <p>{words(`${why}Text`)}</p>
      {why === 'outdated' && <p className={css.cause}>{host.problem}</p>}
    </Empty>
  );
}

/** To the cockpit's own machine. A phone has none, and goes to another host that answers. */
function WayBack({ small }: { small?: boolean }): ReactNode {
  const [t, words] = [useT(), useWords()];
  const others = useHosts((it) => it.hosts).filter(({ key }) => key !== currentHost);
  const to = others.find(({ key }) => key === '') ?? others.find(({ status }) => status === 'open');
  return (
    to && (
      <Button small={small} onClick={() => switchHost(to.key)}>
        {to.key ? t('switchTo', { name: to.name }) : words('back')}
      </Button>
    )
  );
}
