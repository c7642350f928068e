// The command palette: the page's commands, and a way to any workspace, run, chat or setting.

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Command } from 'cmdk';
import { FolderGit2, MessageSquare, Search } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { navigate } from './address';
import { useCommon } from '../i18n/common';
import { useCall } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { Keys } from '../ui/Button';
import { Overlay } from '../ui/Dialog';
import { Failure } from '../ui/States';
import { StatusIcon } from '../ui/Status';
import { presentCommands } from './commands';
import { useT } from './messages';
import css from './Palette.module.css';
import { addressOf, openWorkspaces, useHere, workspaceOf } from './places';

const PER_GROUP = 6;

export interface Entry {
  id: string;
  icon: ReactNode;
  label: string;
  detail?: string;
  keys?: string;
  run: () => unknown;
}

export function Palette({ close }: { close: () => void }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [query, setQuery] = useState('');
  const [commands] = useState(presentCommands);
  const overview = useOverview().data;
  const chats = useCall('session/search', { query, limit: PER_GROUP }, { placeholderData: keepPreviousData });
  const inside = useQuery({
    queryKey: ['destinations'],
    queryFn: () => import('./destinations'),
    structuralSharing: false,
  }).data;
  const { workspace } = useHere();

  const words = query.toLowerCase().split(/\s+/);
  const matches = ({ id, label, detail }: Entry) =>
    words.every((word) => word === id || `${label} ${detail ?? ''}`.toLowerCase().includes(word));
  const isNamed = (entry: Entry) => matches({ ...entry, detail: undefined });
  const place = (id: string, label: string, icon: ReactNode, detail?: string, search = ''): Entry => ({
    id,
    label,
    icon,
    detail,
    run: () => navigate(addressOf(id) + search),
  });
  const runs =
    overview?.runs.map((run) =>
      place(
        run.id,
        run.task || run.workflow,
        <StatusIcon status={run.status} />,
        workspaceOf(overview, run.id)?.name,
      ),
    ) ?? [];
  const found = chats.data?.map(({ chat, turn, excerpt }) =>
    place(
      chat.id,
      chat.title,
      <MessageSquare />,
      turn ? excerpt : workspaceOf(overview, chat.id)?.name,
      turn ? `?turn=${turn}` : '',
    ),
  );
  const groups: [string, Entry[]][] = [
    [
      t('commands'),
      commands
        .map(({ icon: Icon, ...rest }, index) => ({
          ...rest,
          id: `command ${index}`,
          icon: Icon ? <Icon /> : <i />,
        }))
        .filter(matches),
    ],
    [
      t('workspaces'),
      openWorkspaces(overview)
        .map(({ id, name }) => place(id, name, <FolderGit2 />))
        .filter(matches)
        .slice(0, PER_GROUP),
    ],
    [common('runs'), runs.filter(matches).slice(0, PER_GROUP)],
    [common('chats'), found ?? []],
    [
      t('pages'),
      ((query && inside?.destinations(workspace?.id)) || [])
        .filter((it) => matches(it) && !commands.some(({ label }) => label === it.label))
        .sort((a, b) => Number(isNamed(b)) - Number(isNamed(a)))
        .slice(0, PER_GROUP),
    ],
  ];
  const choose = (entry: Entry) => {
    close();
    entry.run();
  };

  return (
    <Overlay className={css.palette} onClose={close}>
      <Dialog.Title className="unseen">{t('palette')}</Dialog.Title>
      <Command label={t('palette')} shouldFilter={false} vimBindings={false} loop>
        <div className={css.field}>
          <Search className="dim" />
          <Command.Input value={query} onValueChange={setQuery} placeholder={t('paletteHint')} />
        </div>
        <Command.List label={t('commands')}>
          {groups.map(
            ([heading, entries]) =>
              entries.length > 0 && (
                <Command.Group key={heading} heading={heading}>
                  {entries.map((entry) => (
                    <Command.Item key={entry.id} value={entry.id} onSelect={() => choose(entry)}>
                      {entry.icon}
                      <span className="truncate">{entry.label}</span>
                      <span className="spacer truncate dim">{entry.detail}</span>
                      {entry.keys && <Keys binding={entry.keys} />}
                    </Command.Item>
                  ))}
                </Command.Group>
              ),
          )}
        </Command.List>
        <Command.Empty>{common(chats.isFetching ? 'loading' : 'noMatch')}</Command.Empty>
      </Command>
      {chats.error && <Failure error={chats.error} />}
    </Overlay>
  );
}
