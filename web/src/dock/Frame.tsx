// The dock's bar, around whichever of its two views shows.

import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommon } from '../i18n/common';
import { prefer, usePreferences } from '../state/preferences';
import { Button, IconButton } from '../ui/Button';
import css from './Dock.module.css';
import { useT } from './messages';

export function Frame({ bar, children }: { bar: ReactNode; children: ReactNode }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const dock = usePreferences((all) => all.dock);
  return (
    <section className={css.dock} aria-label={t('dock')}>
      <div className={css.bar}>
        <div className={css.views} role="group" aria-label={t('view')}>
          <Button
            small
            look="quiet"
            aria-pressed={dock !== 'log'}
            onClick={() => prefer({ dock: 'terminal' })}
          >
            {common('terminal')}
          </Button>
          <Button small look="quiet" aria-pressed={dock === 'log'} onClick={() => prefer({ dock: 'log' })}>
            {common('liveLog')}
          </Button>
        </div>
        <div className={css.own}>{bar}</div>
        <IconButton
          small
          className={css.hide}
          icon={ChevronDown}
          label={t('hide')}
          keys={dock === 'log' ? undefined : 'Control+Backquote'}
          onClick={() => prefer({ dock: null })}
        />
      </div>
      {children}
    </section>
  );
}
