// Two entrants' diffs side by side, or one at a time on a phone.

import { type ReactNode, useState } from 'react';
import { ProjectDiffs } from '../changes/ProjectDiffs';
import type { RunView } from '../protocol/generated';
import { usePhone } from '../state/preferences';
import { Picker } from '../ui/Menu';
import { useT } from './messages';
import css from './Race.module.css';

export function Comparison({ run }: { run: RunView }): ReactNode {
  const t = useT();
  const sides = usePhone() ? (['shown'] as const) : (['left', 'right'] as const);
  const [chosen, setChosen] = useState<string[]>();
  const foremost = run.entrants.toSorted((a, b) => Number(b.won) - Number(a.won));
  const shown = chosen ?? foremost.slice(0, 2).map(({ name }) => name);
  const options = run.entrants.map(({ name, rank }) => ({
    value: name,
    label: name,
    detail: rank === null ? undefined : t('rank', { rank }),
  }));
  return (
    <section className={css.comparison} aria-label={t('compare')}>
      {sides.map((side, at) => {
        const entrant = run.entrants.find(({ name }) => name === shown[at]);
        if (!entrant) return null;
        const show = (name: string) =>
          setChosen(shown.map((it, place) => (place === at ? name : it === name ? entrant.name : it)));
        return (
          <div key={side} role="group" aria-label={t('diffOf', { name: entrant.name })}>
            <header>
              <Picker
                small
                look="quiet"
                label={t(side)}
                value={entrant.name}
                options={options}
                onChange={show}
              />
            </header>
            <ProjectDiffs key={entrant.name} of={run.id} names={entrant.projects} />
          </div>
        );
      })}
    </section>
  );
}
