// The row of a gate's answers.

import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { limit, may } from '../hosts/here';
import css from './Gate.module.css';

export function Buttons({ children }: { children: ReactNode }): ReactNode {
  return may('gates') ? <div className={css.buttons}>{children}</div> : <Unanswerable />;
}

/** For a device that may only view. `children` come before the reason. */
export function Unanswerable({ children }: { children?: ReactNode }): ReactNode {
  return (
    <div className={css.buttons}>
      <span className={css.lead}>{children}</span>
      <span className={css.locked}>
        <Lock />
        {limit()}
      </span>
    </div>
  );
}
