// The keys that work on the page as it is now.

import { type ReactNode, useState } from 'react';
import { Keys } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { presentCommands } from './commands';
import { useT } from './messages';
import css from './Palette.module.css';

export function Shortcuts({ close }: { close: () => void }): ReactNode {
  const t = useT();
  const [commands] = useState(presentCommands);
  const all = [
    { label: t('palette'), keys: '$mod+k' },
    { label: t('nextRow'), keys: 'j' },
    { label: t('previousRow'), keys: 'k' },
    ...commands,
  ];
  return (
    <Dialog wide title={t('shortcuts')} onClose={close}>
      <ul className={css.shortcuts}>
        {all.map(
          ({ label, keys }) =>
            keys && (
              <li key={keys}>
                <span className="truncate">{label}</span>
                <Keys binding={keys} spoken />
              </li>
            ),
        )}
      </ul>
    </Dialog>
  );
}
