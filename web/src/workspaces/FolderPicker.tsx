// Browses the folders of the daemon's machine. What is typed after the last slash filters the list.

import { ArrowUp, Folder, FolderGit2, FolderSearch, House } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { VList } from 'virtua';
import { isDesktop, shell } from '../desktop/shell';
import { isAway } from '../hosts/here';
import { useCommon } from '../i18n/common';
import { baseName } from '../i18n/format';
import { call } from '../protocol/client';
import type { FolderEntry, FolderView } from '../protocol/generated';
import { useAction, useCall } from '../protocol/queries';
import type { Loadable } from '../protocol/watches';
import { IconButton } from '../ui/Button';
import { Checkbox, Input } from '../ui/Field';
import { isComposing } from '../ui/keys';
import { Empty, Loaded } from '../ui/States';
import { Badge } from '../ui/Status';
import { useT } from './messages';
import css from './workspaces.module.css';

export interface Browsing {
  listing: Loadable<FolderView>;
  entries: (FolderEntry & { path: string })[];
  /** The folder that the text names, once that is known to exist. */
  named: { path: string; is_repo: boolean } | undefined;
}

export const inside = (folder: string): string => folder.replace(/\/?$/, '/');
export const parentOf = (path: string): string => path.replace(/[^/]*$/, '');

export function useBrowsing(typed: string): Browsing {
  const text = typed
    .trim()
    .replace(/^(["'])(.*)\1$/, '$2')
    .replace(/^~?$/, '~/');
  const cut = text.lastIndexOf('/') + 1;
  const filter = text.slice(cut);
  const listing = useCall('folder/list', { path: text.slice(0, cut) || null });
  const all =
    listing.data?.entries.map((entry) => ({ ...entry, path: inside(listing.data.path) + entry.name })) ?? [];
  const entries = all.filter(
    ({ name }) =>
      name.toLowerCase().includes(filter.toLowerCase()) && (filter.startsWith('.') || !name.startsWith('.')),
  );
  return { listing, entries, named: filter ? all.find(({ name }) => name === filter) : listing.data };
}

interface Props {
  text: string;
  onText: (text: string) => void;
  browsing: Browsing;
  /** With these, repositories can be ticked. */
  chosen?: string[];
  onChoose?: (chosen: string[]) => void;
}

export function FolderPicker({
  text,
  onText,
  browsing: { listing, entries, named },
  chosen,
  onChoose,
}: Props): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const frame = useRef<HTMLDivElement>(null);
  const go = (folder: string) => {
    onText(inside(folder));
    frame.current?.querySelector('input')?.focus();
  };
  const choose = (path: string, is: boolean) =>
    onChoose?.([...(chosen ?? []).filter((it) => it !== path), ...(is ? [path] : [])]);
  const browse = useAction(async () => {
    const path = await shell<string | null>('pick_folder', { title: t('folder'), start: listing.data?.path });
    if (path === null) return;
    const found = await call('folder/list', { path });
    go(found.path);
    if (found.is_repo) choose(found.path, true);
  });
  const tick = (path: string) =>
    chosen && (
      <Checkbox
        hideLabel
        label={t('choose', { name: baseName(path) })}
        checked={chosen.includes(path)}
        onChange={(is) => choose(path, is)}
      />
    );
  const move = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    const stops = [
      ...(frame.current?.querySelectorAll<HTMLElement>('input:not([type=checkbox]), [data-folder]') ?? []),
    ];
    const at = stops.findIndex((stop) => stop.closest('div')?.contains(event.target as Node));
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const completion = event.key === 'Enter' && event.target === stops[0] && !named && entries[0];
    if (by) stops[at + by]?.focus();
    if (completion) go(completion.path);
    if (by || completion) event.preventDefault();
  };
  const parent = listing.data?.parent;

  return (
    <div ref={frame} className={css.picker} onKeyDown={move}>
      <div className={css.address}>
        <Input
          autoFocus
          className="mono"
          aria-label={t('folder')}
          value={text}
          onChange={(event) => onText(event.target.value)}
        />
        <IconButton icon={ArrowUp} label={t('parent')} disabled={!parent} onClick={() => go(parent ?? '~')} />
        <IconButton icon={House} label={t('homeFolder')} onClick={() => go('~')} />
        {isDesktop && !isAway && (
          <IconButton
            icon={FolderSearch}
            label={t('systemPicker')}
            onClick={() => !browse.isPending && browse.mutate()}
          />
        )}
      </div>
      <div className={css.folders} role="group" aria-label={t('folders')}>
        <Loaded from={listing} rows={5}>
          {({ path, is_repo, omitted }) => (
            <>
              {is_repo && chosen && (
                <div className={css.folder}>
                  <button type="button" data-folder onClick={() => choose(path, !chosen.includes(path))}>
                    <FolderGit2 />
                    <strong className="truncate">{t('thisRepo', { name: baseName(path) })}</strong>
                  </button>
                  {tick(path)}
                </div>
              )}
              {entries.length === 0 ? (
                <Empty title={text.endsWith('/') ? t('noFolders') : common('noMatch')} />
              ) : (
                <VList key={path} data={entries}>
                  {({ name, path, is_repo }) => (
                    <div key={name} className={css.folder}>
                      <button
                        type="button"
                        data-folder
                        onClick={() => (is_repo && chosen ? choose(path, !chosen.includes(path)) : go(path))}
                        onDoubleClick={() => is_repo && chosen && go(path)}
                      >
                        {is_repo ? <FolderGit2 /> : <Folder className="dim" />}
                        <span className="truncate">{name}</span>
                        {is_repo && <Badge>{t('repository')}</Badge>}
                      </button>
                      {is_repo && tick(path)}
                    </div>
                  )}
                </VList>
              )}
              {omitted > 0 && <Empty small title={t('omitted', { count: omitted })} />}
            </>
          )}
        </Loaded>
      </div>
    </div>
  );
}
