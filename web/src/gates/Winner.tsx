// A race's gate, away from the page that compares its entrants.

import { Columns2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '../app/address';
import type { GateView } from '../protocol/generated';
import { Button } from '../ui/Button';
import { useAnswer } from './answer';
import css from './Gate.module.css';
import { useT } from './messages';
import { usePhrase } from './phrases';
import { chooser } from './Requests';

export function Winner({ gate }: { gate: GateView }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const choose = chooser(useAnswer(gate));
  return (
    <>
      <div className={css.body}>
        {gate.detail && <p className={css.words}>{phrase(gate.detail)}</p>}
        <div className={css.options}>
          {gate.choices.map(({ id, label }) => (
            <Button key={id} {...choose(id)}>
              {phrase(label)}
            </Button>
          ))}
        </div>
      </div>
      <div className={css.footer}>
        <div className={css.buttons}>
          <Button look="primary" icon={Columns2} onClick={() => navigate(`/r/${gate.run}`)}>
            {t('compare')}
          </Button>
        </div>
      </div>
    </>
  );
}
