// The task on the card: what was typed, which survives a reload, or else what the chat last asked for.

import { useEffect, useState } from 'react';
import { useCall } from '../protocol/queries';
import { records } from '../state/records';
import type { Launch } from './launch';

const drafts = records('task', 1, '');
const RECENT = { messages: 3, characters: 8000 };

/** The newest message, and those before it that fit. */
function joined(messages: string[]): string {
  const [newest = '', ...older] = messages.toReversed();
  let text = newest;
  for (const message of older) {
    if (text.length + message.length > RECENT.characters) break;
    text = `${message}\n\n${text}`;
  }
  return text;
}

export interface Task {
  text: string;
  isFromChat: boolean;
  set: (text: string) => void;
  forget: () => void;
}

/** `suffix` tells apart the drafts of one place. With `fills`, a chat's messages stand in for an empty draft. */
export function useTask(
  { chat, workspace, folder, task, proposal }: Launch,
  suffix: string,
  fills: boolean,
): Task {
  const [draft, store] = drafts.useRecord(`${chat ?? workspace ?? folder ?? ''}${suffix}`);
  const [isEdited, setEdited] = useState(false);
  const given = task || proposal?.task;
  useEffect(() => {
    if (given) store(given);
  }, [given, store]);
  const isWanted = fills && !!chat && !given && !draft && !isEdited;
  const turns = useCall(
    'session/turns',
    { session: chat ?? '', limit: RECENT.messages },
    { enabled: isWanted, gcTime: 0 },
  );
  // A retry says the same again.
  const said = isWanted ? joined([...new Set(turns.data?.map(({ message }) => message.trim()))]) : '';
  return {
    text: draft || said,
    isFromChat: said !== '',
    set(text) {
      setEdited(true);
      store(text || null);
    },
    forget: () => store(null),
  };
}
