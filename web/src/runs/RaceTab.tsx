// The Race tab: how the run stands, what else it asks, and the entrants.

import type { ReactNode } from 'react';
import { GateCard } from '../gates/GateCard';
import type { RunView } from '../protocol/generated';
import { Race } from '../race/Race';
import { Sheet } from '../ui/Page';
import css from './Run.module.css';
import { Summary } from './Summary';

export function RaceTab({ run }: { run: RunView }): ReactNode {
  const gates = run.gates.filter(({ kind }) => kind !== 'race');
  return (
    <Sheet>
      <div className={css.top}>
        <Summary run={run} hasVerdicts={gates.some(({ kind }) => kind === 'approval')} />
        {gates.map((gate) => (
          <GateCard key={gate.id} gate={gate} />
        ))}
        <Race run={run} />
      </div>
    </Sheet>
  );
}
