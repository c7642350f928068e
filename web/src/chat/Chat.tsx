// A chat: its transcript, what waits for an answer or for its turn, and the composer.

import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { useLocation, useSearchParams } from 'wouter';
import { addressOf } from '../app/places';
import { GateCard } from '../gates/GateCard';
import { may } from '../hosts/here';
import type { SessionView, TurnView, WorkspaceView } from '../protocol/generated';
import { useOverview, useSession } from '../protocol/watches';
import { Conversation } from '../transcript/Conversation';
import { Message, type Pending } from '../transcript/Message';
import type { TranscriptHandle } from '../transcript/Transcript';
import { Failure } from '../ui/States';
import css from './Chat.module.css';
import { Closed } from './Closed';
import { Composer } from './Composer';
import { changeDraft, draftOf, drafts, picksOf, returnToDraft } from './drafts';
import { DropZone } from './DropZone';
import { useT } from './messages';
import { type Outgoing, outbox, post, showRefusal, useDelivered } from './outbox';
import { Queue } from './Queue';
import { Welcome } from './Welcome';

/** A chat, or with no session the start of a new one in the workspace. It fills its parent. */
export function Chat({ session, workspace }: { session?: string; workspace?: WorkspaceView }): ReactNode {
  if (session) return <Ongoing key={session} session={session} workspace={workspace} />;
  return workspace && <New key={workspace.id} workspace={workspace} />;
}

function pendingOf({ command, text, files }: Outgoing, isUnsent: boolean): Pending {
  return { command, text, files, isUnsent };
}

function isAtWork(view: SessionView | undefined): boolean {
  return !!view && view.turn.ended_at === null;
}

/** The name of the one project, among several, that a chat in `folder` reaches. */
function onlyProject(workspace: WorkspaceView, folder: string): string | undefined {
  if (workspace.projects.length < 2 || folder === workspace.folder) return undefined;
  return workspace.projects.findLast(({ path }) => `${folder}/`.startsWith(`${path}/`))?.name;
}

function Ongoing({ session, workspace }: { session: string; workspace?: WorkspaceView }): ReactNode {
  const t = useT();
  const { data: view, error, refetch } = useSession(session);
  const [search, setSearch] = useSearchParams();
  const turn = Number(/^\d{1,9}$/.exec(search.get('turn') ?? '')?.[0]) || undefined;
  const transcript = useRef<TranscriptHandle>(null);
  const [outgoing] = outbox.useRecord(session);
  const delivered = useDelivered();
  const retry = useCallback(
    (turn: TurnView, agent?: string) => {
      if (outbox.get(session).length > 0) return;
      // The person may have picked another agent, model or tier since.
      const picked = drafts.get(session).picks ?? picksOf(turn);
      const picks = agent ? { ...picked, agent, model: '', effort: '' } : picked;
      post(session, { ...draftOf(turn), picks, session, folder: '' }).catch(showRefusal);
      changeDraft(session, () => ({ picks: null }));
    },
    [session],
  );
  if (error) {
    return (
      <div className={css.failed}>
        <Failure error={error} retry={refetch} />
      </div>
    );
  }

  const known = view ? [view.turn, ...view.queue].map(({ command }) => command) : [];
  const unsent = outgoing.filter(({ command }) => !known.includes(command));
  const begun = delivered.filter((it) => it.view.id === session && it.view.turn.status !== 'queued');
  const pending = [
    ...begun
      .filter((it) => it.view.turn.number >= (view?.turn.number ?? 0))
      .map((it) => pendingOf(it.message, false)),
    ...(isAtWork(view) ? [] : unsent.map((message) => pendingOf(message, true))),
  ];
  const isClosed = !view || !!view.run || !!view.parent || !!workspace?.archived || !may('full');
  const project = !isClosed && workspace && onlyProject(workspace, view.folder);
  return (
    <DropZone draft={isClosed ? null : session}>
      <Conversation
        ref={transcript}
        session={session}
        turn={turn}
        pending={pending}
        onRetry={isClosed ? undefined : retry}
      />
      {view && (
        <div className={css.foot}>
          {project && <p className={css.scope}>{t('oneProject', { name: project })}</p>}
          {view.gates.length > 0 && (
            <section className={css.gates} aria-label={t('gates')}>
              {view.gates.map((gate) => (
                <GateCard key={gate.id} gate={gate} />
              ))}
            </section>
          )}
          <Queue view={view} unsent={isAtWork(view) ? unsent : []} />
          {isClosed ? (
            <Closed view={view} />
          ) : (
            <Composer
              draft={session}
              view={view}
              folder={view.folder}
              workspace={workspace}
              onSend={() => (turn ? setSearch({}, { replace: true }) : transcript.current?.toEnd())}
            />
          )}
        </div>
      )}
    </DropZone>
  );
}

function New({ workspace }: { workspace: WorkspaceView }): ReactNode {
  const { id, folder, archived } = workspace;
  const [, navigate] = useLocation();
  const [[unsent]] = outbox.useRecord(id);
  const [before] = useState(useDelivered.getState);
  const isOurs = (it: (typeof before)[number]) =>
    !it.message.session && it.message.folder === folder && !before.includes(it);
  const first = useDelivered((all) => all.find(isOurs));
  const [made, setMade] = useState(first);
  if (first && !made) setMade(first);

  // The chat's page shows whole at once when the session and its place in the overview have arrived.
  const session = made?.view.id;
  const [view, overview] = [useSession(session).data, useOverview().data];
  const isReady = !!view && !!overview?.chats.some((chat) => chat.id === session);
  useEffect(() => {
    if (!session || !isReady) return;
    returnToDraft(session, drafts.get(id));
    drafts.set(id, null);
    navigate(addressOf(session));
  }, [id, session, isReady, navigate]);

  const message = made?.message ?? unsent;
  const isClosed = archived || !may('full');
  return (
    <DropZone draft={isClosed ? null : id}>
      {message ? (
        <div className={css.first}>
          <Message {...pendingOf(message, !made)} />
        </div>
      ) : (
        <Welcome workspace={workspace} />
      )}
      <div className={css.foot}>
        {isClosed ? (
          <Closed />
        ) : (
          <Composer draft={id} folder={folder} workspace={workspace} starting={message} />
        )}
      </div>
    </DropZone>
  );
}
