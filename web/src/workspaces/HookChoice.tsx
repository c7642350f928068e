// Which of the library's hooks a new workspace gets a copy of.

import type { ReactNode } from 'react';
import { useCommon } from '../i18n/common';
import { useEntries, visible } from '../library/files';
import { Checkbox } from '../ui/Field';
import { Loaded } from '../ui/States';
import { useT } from './messages';
import css from './workspaces.module.css';

export function HookChoice({
  chosen,
  onChoose,
}: {
  chosen: string[];
  onChoose: (chosen: string[]) => void;
}): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const entries = useEntries();
  const hooks = visible(entries.data ?? [], 'hook', 'user');
  const rows = hooks.map(({ name, title, description, when, problem }) => (
    <div key={name}>
      <Checkbox
        label={name}
        checked={chosen.includes(name)}
        disabled={!!problem && !chosen.includes(name)}
        onChange={(isOn) => onChoose(isOn ? [...chosen, name] : chosen.filter((it) => it !== name))}
      />
      <span className="spacer truncate dim" title={problem ?? description ?? undefined}>
        {problem ?? description ?? title}
      </span>
      {when && <span className="dim figures">{common(`when.${when}`)}</span>}
    </div>
  ));
  return (
    <div className={css.hooks} role="group" aria-label={t('hooks')}>
      <strong>{t('hooks')}</strong>
      <Loaded from={entries} rows={1}>
        {() => (
          <>
            {rows}
            <small className="dim">{t(hooks.length > 0 ? 'hooksAbout' : 'noHooks')}</small>
          </>
        )}
      </Loaded>
    </div>
  );
}
