// Every chat, archived ones too, and a search through them.

import { keepPreviousData } from '@tanstack/react-query';
import { Archive, ArchiveRestore, Layers, MessagesSquare, SearchX } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import { ChatMark } from '../app/ChatMark';
import { addressOf } from '../app/places';
import { NewChat } from '../home/Home';
import { useCommon } from '../i18n/common';
import { baseName } from '../i18n/format';
import type { ChatMatch } from '../protocol/generated';
import { useAgentName, useCall } from '../protocol/queries';
import { useOverview, useWorkspace } from '../protocol/watches';
import { usePhone } from '../state/preferences';
import { Button, IconButton } from '../ui/Button';
import { SearchField, Segments } from '../ui/Field';
import { isFocusChosen } from '../ui/focus';
import { Picker } from '../ui/Menu';
import { Card, Page, Sheet } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Ago, Badge } from '../ui/Status';
import { archiveChat, editChat } from '../workspaces/actions';
import css from './ChatsPage.module.css';
import { useT } from './messages';

const PAGE = 100;
/** A search reads every exchange, so it waits for a pause in the typing. */
const PAUSE_MS = 150;
const KINDS = ['all', 'active', 'archived'] as const;

export function ChatsPage(): ReactNode {
  const [t, common, isPhone] = [useT(), useCommon(), usePhone()];
  // The address holds the search, so that Back returns to it.
  const [search, setSearch] = useSearchParams();
  const [query, workspace] = [search.get('q') ?? '', search.get('workspace') ?? ''];
  const kind = KINDS.find((it) => it === search.get('show')) ?? 'all';
  const [text, setText] = useState(query);
  const [limit, setLimit] = useState(PAGE);
  const set = (name: string, value: string) =>
    setSearch((all) => changed(all, name, value), { replace: true });
  useEffect(() => {
    if (text === query) return;
    const timer = setTimeout(() => setSearch((all) => changed(all, 'q', text), { replace: true }), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, query, setSearch]);

  const workspaces = useOverview().data?.workspaces ?? [];
  const found = useCall(
    'session/search',
    { query, workspace: workspace || null, limit },
    { placeholderData: keepPreviousData },
  );
  const list = (all: ChatMatch[]) => {
    const shown = all.filter(({ chat }) => kind === 'all' || chat.archived === (kind === 'archived'));
    const more = all.length >= limit && (
      <Button className={css.more} onClick={() => setLimit(limit + PAGE)}>
        {common('showMore')}
      </Button>
    );
    if (shown.length === 0) {
      return query || workspace || all.length > 0 ? (
        <Empty icon={SearchX} title={common('noMatch')} action={more}>
          {query && t('noMatchText')}
        </Empty>
      ) : (
        <Empty icon={MessagesSquare} title={t('noChats')}>
          {t('noChatsText')}
        </Empty>
      );
    }
    return (
      <>
        <Card role="list" aria-label={common('chats')}>
          {shown.map((match) => (
            <Match key={match.chat.id} match={match} query={query} />
          ))}
        </Card>
        {more}
      </>
    );
  };
  return (
    <Page title={common('chats')} actions={isPhone && <NewChat />}>
      <Sheet>
        <div className={css.filters}>
          <SearchField
            label={t('searchChats')}
            value={text}
            onChange={setText}
            autoFocus={!isPhone && !isFocusChosen()}
          />
          <Picker
            label={t('workspace')}
            icon={Layers}
            value={workspace}
            options={[
              { value: '', label: t('allWorkspaces') },
              ...workspaces.map(({ id, name }) => ({ value: id, label: name })),
            ]}
            onChange={(id) => set('workspace', id)}
          />
          <Segments
            label={t('show')}
            value={kind}
            options={KINDS.map((value) => ({ value, label: t(`show.${value}`) }))}
            onChange={(value) => set('show', value === 'all' ? '' : value)}
          />
        </div>
        <Loaded from={found}>{list}</Loaded>
      </Sheet>
    </Page>
  );
}

function changed(search: URLSearchParams, name: string, value: string): URLSearchParams {
  const next = new URLSearchParams(search);
  if (value) next.set(name, value);
  else next.delete(name);
  return next;
}

function Match({ match, query }: { match: ChatMatch; query: string }): ReactNode {
  const [t, nameOf] = [useT(), useAgentName()];
  const chat = useOverview().data?.chats.find(({ id }) => id === match.chat.id) ?? match.chat;
  const place = useWorkspace(chat.workspace)?.name ?? baseName(chat.folder);
  const { title, archived } = chat;
  const turn = query.trim() && match.turn;
  return (
    <div role="listitem" className={css.match}>
      <Link href={addressOf(chat.id) + (turn ? `?turn=${turn}` : '')} data-stop>
        <ChatMark chat={chat} />
        <span className={css.title}>
          <b className="truncate">
            <Marked text={title} query={query} />
          </b>
          {archived && <Badge>{t('show.archived')}</Badge>}
        </span>
        <Ago at={chat.updated_at} />
        {!!turn && (
          <p className={css.excerpt}>
            <Marked text={match.excerpt} query={query} />
          </p>
        )}
        <small className="dim truncate">
          {[place, nameOf(chat.agent), t('turns', { count: chat.turns })].join(' · ')}
        </small>
      </Link>
      <IconButton
        icon={archived ? ArchiveRestore : Archive}
        label={t(archived ? 'restoreChat' : 'archiveChat', { title })}
        onClick={() => void (archived ? editChat(chat, { archived: false }) : archiveChat(chat))}
      />
    </div>
  );
}

function Marked({ text, query }: { text: string; query: string }): ReactNode {
  const words = query.split(/\s+/).filter(Boolean).slice(0, 20);
  if (words.length === 0) return text;
  const pattern = words.map((word) => word.slice(0, 200).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  return text
    .split(new RegExp(`(${pattern})`, 'i'))
    .map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));
}
