// The agents of a race, picked one by one. The value is the list as it would be typed: `claude,codex:gpt-5`.

import { Plus, X } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { AgentPicker, ModelPicker } from '../chat/pickers';
import { useAgents } from '../protocol/queries';
import { Button } from '../ui/Button';
import { useT } from './messages';
import css from './Stages.module.css';

const [FEWEST, MOST] = [2, 8];

/** Those that can work now, `first` before the others. */
function useReady(first?: string): string[] {
  const agents = useAgents().data ?? [];
  const ready = agents.filter((it) => it.installed && it.signed_in !== false).map(({ id }) => id);
  return [...new Set([...(first ? [first] : []), ...ready])];
}

/** Two agents to begin with, or one against itself. Empty when there is none. */
export function useUsualEntrants(first?: string): string {
  const [one, other = one] = useReady(first);
  return one ? `${one},${other}` : '';
}

export function Entrants({
  value,
  onChange,
}: {
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  const [t, id, ready] = [useT(), useId(), useReady()];
  const entries = value.split(',').map((it) => it.trim());
  while (entries.length < FEWEST) entries.push('');
  // A model's name may hold a colon too.
  const entrants = entries.map((it) => it.split(/:(.*)/));
  const next = ready.find((agent) => !entrants.some(([its]) => its === agent)) ?? ready[0] ?? '';
  const set = (at: number, ...parts: string[]) =>
    onChange(entries.with(at, parts.filter(Boolean).join(':')).join(','));
  return (
    <section className={css.section} aria-labelledby={id}>
      <h3 id={id}>{t('entrants')}</h3>
      <ol className={css.list}>
        {entrants.map(([agent = '', model = ''], at) => (
          <li key={at} aria-label={t('entrant', { number: at + 1 })}>
            <div className={css.entrant}>
              <span className="dim figures">{at + 1}</span>
              <AgentPicker small look="quiet" value={agent} onChange={(next) => set(at, next)} />
              <ModelPicker
                small
                look="quiet"
                disabled={!agent}
                agent={agent}
                value={model}
                onChange={(next) => set(at, agent, next)}
              />
              {entries.length > FEWEST && (
                <Button
                  small
                  look="quiet"
                  icon={X}
                  className={css.moves}
                  aria-label={t('removeEntrant', { number: at + 1 })}
                  onClick={() => onChange(entries.toSpliced(at, 1).join(','))}
                />
              )}
            </div>
          </li>
        ))}
      </ol>
      <div className={css.controls}>
        <Button
          small
          icon={Plus}
          disabled={entries.length >= MOST}
          onClick={() => onChange([...entries, next].join(','))}
        >
          {t('addEntrant')}
        </Button>
        <small className="dim">{t('entrantsHint', { fewest: FEWEST, most: MOST })}</small>
      </div>
    </section>
  );
}
