// Asks whether a run begins with the changes that are not committed.

import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import type { Dirty } from '../protocol/generated';
import { Note } from '../ui/Status';
import css from './Launch.module.css';
import { useT } from './messages';

export function DirtyQuestion(props: {
  changes: string;
  value: Dirty | null;
  onChange: (value: Dirty) => void;
}): ReactNode {
  const t = useT();
  return (
    <Note tone="warn" icon={TriangleAlert}>
      <strong>{t('dirty')}</strong>
      <p>{usePhrase()(props.changes)}</p>
      <p className="dim">{t('dirtyText')}</p>
      <div className={css.choice} role="radiogroup" aria-label={t('dirty')}>
        {(['include', 'omit'] as const).map((it) => (
          <label key={it}>
            <input
              type="radio"
              name="dirty"
              checked={props.value === it}
              onChange={() => props.onChange(it)}
            />
            {t(it)}
          </label>
        ))}
      </div>
    </Note>
  );
}
