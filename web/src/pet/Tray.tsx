// The waiting gates of every host, one at a time, each on the cockpit's own card.
//
// A card talks to the page's host, which is fixed for the page's life. For another host's gate the page loads anew there.

import { ChevronDown, ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Boundary } from '../app/Boundary';
import { GateCard } from '../gates/GateCard';
import type { HostGate } from '../hosts/gates';
import { useConnection } from '../protocol/client';
import type { GateView } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { currentHost, switchHost } from '../remote/hosts';
import { IconButton } from '../ui/Button';
import { Loading } from '../ui/States';
import { useT } from './messages';
import { isConfirm } from './mood';
import css from './Pet.module.css';

const PINNED = 'flowsmith.pet-gate.1';
/** A card appears above other programs, perhaps under a click that was meant for one of them. */
const UNARMED_MS = 700;

export const keyOf = ({ host, gate }: HostGate): string => `${host.key} ${gate.id}`;

export function Tray({ gates, onFold }: { gates: HostGate[]; onFold: () => void }): ReactNode {
  const t = useT();
  const [pinned, pin] = useState(() => sessionStorage.getItem(PINNED));
  // Until this host has answered, another's gate would seem to be the only one.
  const [status, overview] = [useConnection((it) => it.status), useOverview()];
  const isKnown = status !== 'connecting' && (status !== 'open' || !!overview.data || !!overview.error);
  // The gate that is being read stays, whatever else arrives.
  const next = gates.find(({ gate }) => isConfirm(gate)) ?? gates[0];
  const shown = isKnown ? (gates.find((it) => keyOf(it) === pinned) ?? next) : undefined;
  const [key, host] = [shown && keyOf(shown), shown?.host.key];
  if (key && key !== pinned) pin(key);
  useEffect(() => {
    if (key) sessionStorage.setItem(PINNED, key);
    if (host !== undefined && host !== currentHost) switchHost(host);
  }, [key, host]);

  const at = shown ? gates.indexOf(shown) : 0;
  const turn = (by: number) => () => pin(keyOf(gates.at((at + by) % gates.length)!));
  return (
    <section className={css.tray} aria-label={t('gates')}>
      <header>
        <strong>{t('waiting', { count: gates.length })}</strong>
        <span className="spacer" />
        {gates.length > 1 && (
          <>
            <IconButton small icon={ChevronLeft} label={t('previous')} onClick={turn(-1)} />
            <span className="dim figures">{`${at + 1} / ${gates.length}`}</span>
            <IconButton small icon={ChevronRight} label={t('next')} onClick={turn(1)} />
          </>
        )}
        <IconButton small icon={ChevronDown} label={t('later')} onClick={onFold} />
      </header>
      {shown && host === currentHost ? <Card key={key} gate={shown.gate} /> : <Loading />}
    </section>
  );
}

function Card({ gate }: { gate: GateView }): ReactNode {
  const [isArmed, setIsArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setIsArmed(true), UNARMED_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div className={css.card} inert={!isArmed}>
      <Boundary>
        <GateCard gate={gate} origin />
      </Boundary>
    </div>
  );
}
