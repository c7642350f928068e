// How a host is doing, in a line.

import type { ReactNode } from 'react';
import { type KnownHost, useHosts } from '../remote/hosts';
import css from './hosts.module.css';
import { useT } from './messages';
import { useWords } from './words';

/** Both releases, if the host's is not that of the cockpit's own machine. */
export function useOtherRelease(host: KnownHost | undefined): { ours: string; theirs: string } | null {
  const ours = useHosts(({ hosts }) => hosts.find(({ key }) => key === '')?.version);
  return ours && host?.version && host.version !== ours ? { ours, theirs: host.version } : null;
}

export function HostState({ host }: { host: KnownHost }): ReactNode {
  const [t, words, release] = [useT(), useWords(), useOtherRelease(host)];
  const { status, route, rights, problem } = host;
  const facts = [
    words(`status.${status}`),
    status === 'open' && route && t(`route.${route}`),
    status !== 'revoked' && rights !== 'full' && t(`rights.${rights}`),
    release && `v${release.theirs}`,
  ];
  const tone = status === 'open' || status === 'connecting' ? 'neutral' : status === 'lost' ? 'warn' : 'bad';
  return (
    <small className={css.state} data-tone={tone} title={(status !== 'open' && problem) || undefined}>
      {facts.filter(Boolean).join(' · ')}
    </small>
  );
}
