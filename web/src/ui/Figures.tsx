// Named figures and facts, for a card.

import type { ReactNode } from 'react';
import { usePreferences } from '../state/preferences';
import css from './Figures.module.css';

export function Figures({ figures }: { figures: [name: string, figure: number | string][] }): ReactNode {
  const language = usePreferences((all) => all.language);
  return (
    <dl className={css.figures}>
      {figures.map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd className="figures">{figure.toLocaleString(language)}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Names at the left, and what each stands for at the right. */
export function Facts({ facts }: { facts: [name: string, fact: ReactNode][] }): ReactNode {
  return (
    <dl className={css.facts}>
      {facts.map(([name, fact]) => (
        <div key={name}>
          <dt className="dim">{name}</dt>
          <dd>{fact}</dd>
        </div>
      ))}
    </dl>
  );
}
