// Opens a file or folder in one of the editors on the daemon's machine.

import { Copy, SquareArrowOutUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { isAway } from '../hosts/here';
import { call } from '../protocol/client';
import { useCall } from '../protocol/queries';
import { prefer, usePreferences } from '../state/preferences';
import { CopyButton, IconButton } from '../ui/Button';
import { copyText } from '../ui/clipboard';
import { Menu, MenuItem, MenuRule } from '../ui/Menu';
import { Loaded } from '../ui/States';
import { showError } from '../ui/toast';
import { useT } from './messages';

export function OpenInEditor({ path, small }: { path: string; small?: boolean }): ReactNode {
  const t = useT();
  // The editor would open on a screen that the person is not at.
  if (isAway)
    return (
      <span className="wide-only">
        <CopyButton text={path} label={t('copyPath')} />
      </span>
    );
  return (
    <Menu
      trigger={
        <IconButton
          className="wide-only"
          small={small}
          icon={SquareArrowOutUpRight}
          label={t('openInEditor')}
        />
      }
    >
      <Editors path={path} />
      <MenuRule />
      <MenuItem icon={Copy} onSelect={() => void copyText(path).catch(showError)}>
        {t('copyPath')}
      </MenuItem>
    </Menu>
  );
}

/** The one that was last used comes first. */
function Editors({ path }: { path: string }): ReactNode {
  const t = useT();
  const last = usePreferences((all) => all.editor);
  const open = (editor: string) => {
    prefer({ editor });
    call('editor/open', { editor, path }).catch(showError);
  };
  return (
    <Loaded from={useCall('editor/list', {})} rows={2}>
      {(editors) =>
        editors.length === 0 ? (
          <MenuItem disabled>{t('noEditor')}</MenuItem>
        ) : (
          editors
            .toSorted((a, b) => Number(b.id === last) - Number(a.id === last))
            .map(({ id, name }) => (
              <MenuItem key={id} icon={SquareArrowOutUpRight} onSelect={() => open(id)}>
                {t('openIn', { name })}
              </MenuItem>
            ))
        )
      }
    </Loaded>
  );
}
