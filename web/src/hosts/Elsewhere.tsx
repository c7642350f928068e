// The gates of other hosts. Each is answered on its own host, where its evidence is.

import { ChevronRight, Laptop, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { addressOf, ownerOf, workspaceOf } from '../app/places';
import { useT as useGateWords } from '../gates/messages';
import { usePhrase } from '../gates/phrases';
import { switchHost } from '../remote/hosts';
import { Card } from '../ui/Page';
import { Badge } from '../ui/Status';
import { type HostGate, useOtherOverviews } from './gates';
import { nameOf } from './here';
import css from './hosts.module.css';
import { useWords } from './words';

export function Elsewhere({ gates }: { gates: HostGate[] }): ReactNode {
  const [words, gateWords, phrase, overviews] = [
    useWords(),
    useGateWords(),
    usePhrase(),
    useOtherOverviews(),
  ];
  return (
    <Card role="group" aria-label={words('elsewhere')}>
      {gates.map(({ host, gate }) => {
        const [overview, owner] = [overviews[host.key], ownerOf(gate)];
        const about =
          overview?.runs.find(({ id }) => id === owner)?.task ??
          overview?.chats.find(({ id }) => id === owner)?.title;
        const facts = [
          gateWords(`kind.${gate.proposal ? 'proposal' : gate.kind}`),
          about && phrase(gate.title),
          workspaceOf(overview, owner)?.name,
        ];
        return (
          <button
            key={`${host.key} ${gate.id}`}
            type="button"
            className={css.gate}
            onClick={() => switchHost(host.key, addressOf(owner))}
            data-stop
          >
            <span className={css.words}>
              <strong className="truncate">{about || phrase(gate.title)}</strong>
              <small className="dim truncate">{facts.filter(Boolean).join(' · ')}</small>
            </span>
            <Badge tone="accent" icon={host.key ? Server : Laptop}>
              <span className="truncate">{nameOf(host)}</span>
            </Badge>
            <ChevronRight className="dim" />
          </button>
        );
      })}
    </Card>
  );
}
