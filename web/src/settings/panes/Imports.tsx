// The sessions that the agents' own programs have stored, to go on with here.

import { Import } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../../i18n/common';
import type { ImportView } from '../../protocol/generated';
import { useAgentName, useCall } from '../../protocol/queries';
import { useOverview } from '../../protocol/watches';
import { Button } from '../../ui/Button';
import { SearchField } from '../../ui/Field';
import { Menu, MenuItem } from '../../ui/Menu';
import { Empty, Loaded } from '../../ui/States';
import { Ago } from '../../ui/Status';
import { usePlace } from '../choices';
import { Aside, Line, matches, Rows, Toolbar } from '../parts';
import css from '../Settings.module.css';
import { useImport } from './importing';
import { useT } from './messages';

const LIMIT = 500;

export function Imports(): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const place = usePlace('import', t('allFolders'));
  const [query, setQuery] = useState('');
  const stored = useCall('import/list', { ...place.at, all: !place.name, limit: LIMIT });
  return (
    <div className={css.stack}>
      <Toolbar>
        {place.picker}
        <SearchField label={t('filter')} value={query} onChange={setQuery} />
      </Toolbar>
      <Loaded from={stored}>
        {(all) => (
          <>
            <Rows
              items={all.filter((it) => matches(query, it.title, it.agent, it.folder, it.id))}
              empty={<Empty icon={Import} title={all.length > 0 ? common('noMatch') : t('noSessions')} />}
            >
              {(it) => <Stored key={it.path} session={it} />}
            </Rows>
            {all.length === LIMIT && <Aside>{t('latestOnly', { count: LIMIT })}</Aside>}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Stored({ session: { id, agent, title, folder, updated_at } }: { session: ImportView }): ReactNode {
  const t = useT();
  const nameOf = useAgentName();
  const workspaces = useOverview().data?.workspaces.filter((it) => !it.archived) ?? [];
  const importing = useImport(id);
  const text = (
    <>
      {nameOf(agent)} · <Ago at={updated_at} /> · {folder ? <code>{folder}</code> : t('noFolder')}
    </>
  );
  const trigger = (
    <Button small busy={importing.isPending}>
      {t('importInto')}…
    </Button>
  );
  return (
    <Line title={title} text={text}>
      {folder ? (
        <Button small busy={importing.isPending} onClick={() => importing.mutate(folder)} data-stop>
          {t('import')}
        </Button>
      ) : (
        <Menu trigger={trigger}>
          {workspaces.length === 0 && <MenuItem disabled>{t('needsWorkspace')}</MenuItem>}
          {workspaces.map((it) => (
            <MenuItem key={it.id} onSelect={() => importing.mutate(it.folder)}>
              {it.name}
            </MenuItem>
          ))}
        </Menu>
      )}
    </Line>
  );
}
