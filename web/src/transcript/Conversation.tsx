// A session's turns.

import { type ReactNode, type Ref, useLayoutEffect, useMemo } from 'react';
import { useCommon } from '../i18n/common';
import { useSession } from '../protocol/watches';
import { Loading } from '../ui/States';
import { Latest, type Retry } from './Ending';
import { Message, type Pending } from './Message';
import { useT } from './messages';
import { Transcript, type TranscriptHandle } from './Transcript';
import { useFeed } from './useFeed';

interface Props {
  session: string;
  /** Opens at this turn, and not at the end. */
  turn?: number;
  /** Messages that may not be turns yet. */
  pending?: Pending[];
  /** Offered for the latest turn, if that did not finish. */
  onRetry?: Retry;
  /** For one of several that are side by side. */
  lane?: { name: string; among: number };
  ref?: Ref<TranscriptHandle>;
}

/** All the turns of a session, with no composer. It fills its parent. */
export function Conversation(props: Props): ReactNode {
  return <Turns key={props.session} {...props} />;
}

function Turns({ session, turn, pending = [], onRetry, lane, ref }: Props): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [feed, state] = useFeed({ session }, lane?.among);
  const view = useSession(session).data;
  useLayoutEffect(() => view && feed.setLatest(view.turn), [feed, view]);
  const latest = useMemo(() => ({ view, onRetry }), [view, onRetry]);
  const unseen = pending.filter(({ command }) => !state.parts.some((part) => part.turn?.command === command));
  return (
    <Latest value={latest}>
      <Transcript
        feed={feed}
        state={state}
        label={lane ? t('conversationOf', { name: lane.name }) : t('conversation')}
        turn={turn}
        wide={!!lane}
        ref={ref}
      >
        {unseen.map((message) => (
          <Message key={message.command} {...message} />
        ))}
        {state.parts.length === 0 && unseen.length === 0 && !state.error && <Loading />}
      </Transcript>
      <span role="status" className="unseen">
        {view && common(`status.${view.turn.status}`)}
      </span>
    </Latest>
  );
}
