// The mark before a chat in a list: at work, failed, or answered since this browser last showed it.

import { MessageSquare } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { ChatSummary } from '../protocol/generated';
import { useFocused } from '../state/focus';
import { records } from '../state/records';
import { StatusIcon } from '../ui/Status';
import { useT } from './messages';
import css from './Sidebar.module.css';

/** When each chat had last changed as it was shown. One that was never shown here has no news. */
const seen = records<number>('seen', 1, Infinity);

export function useMarkAsRead(chat: ChatSummary | undefined): void {
  const isFocused = useFocused();
  useEffect(() => {
    if (chat && isFocused) seen.set(chat.id, chat.updated_at);
  }, [chat, isFocused]);
}

export function ChatMark({ chat }: { chat: ChatSummary }): ReactNode {
  const t = useT();
  const [at] = seen.useRecord(chat.id);
  if (chat.status !== 'done' && chat.status !== 'interrupted') return <StatusIcon status={chat.status} />;
  return chat.updated_at > at ? (
    <span role="img" aria-label={t('unread')} className={css.unread} />
  ) : (
    <MessageSquare className="dim" />
  );
}
