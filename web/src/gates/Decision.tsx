// What a reviewer can do at an approval: approve, send back, or ask first.

import { Check, CornerUpLeft, GitCommitHorizontal, GitMerge, MessageCircle } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { clearComments, feedbackText, useComments } from '../changes/comments';
import { may } from '../hosts/here';
import { call, newCommand } from '../protocol/client';
import type { GateView, RunView, WorkspaceView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { useOverview, useSession, useWorkspace } from '../protocol/watches';
import { Button, IconButton } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Loading } from '../ui/States';
import { Badge } from '../ui/Status';
import { toast } from '../ui/toast';
import { reach, useAnswer, useDraft } from './answer';
import { Unanswerable } from './Buttons';
import css from './Gate.module.css';
import { useT } from './messages';
import { Reply } from './Reply';
import { merging, projectsAt } from './scope';

const Conversation = lazy(() =>
  import('../transcript/Conversation').then((it) => ({ default: it.Conversation })),
);

const WaysBack = lazy(() => import('./WaysBack').then((it) => ({ default: it.WaysBack })));

interface Props {
  run: RunView;
  gate: GateView;
  /** Shown before the buttons. */
  children?: ReactNode;
}

export function Decision(props: Props): ReactNode {
  const { run } = props;
  const summary = useOverview().data?.runs.find(({ id }) => id === run.id);
  const workspace = useWorkspace(run.workflow === 'merge' ? summary?.started_in : null);
  return (
    <>
      {workspace && !workspace.archived && may('full') && (
        <Suspense>
          <WaysBack run={run} workspace={workspace} />
        </Suspense>
      )}
      <Answers {...props} workspace={workspace} />
    </>
  );
}

/** `workspace` is the one whose changes the run merges. */
function Answers({ run, gate, workspace, children }: Props & { workspace?: WorkspaceView }): ReactNode {
  const t = useT();
  const [draft, edit] = useDraft(gate);
  const comments = useComments(run.id);
  const answer = useAnswer(gate, ({ type }) => {
    if (type !== 'send_back') return;
    clearComments(run.id, comments);
    toast.success(t('sentBack'));
  });
  const anyway = gate.actions.includes('approve-anyway');
  const canSendBack = gate.actions.includes('send-back');
  const hasFeedback = canSendBack && (comments.length > 0 || draft.note.trim() !== '');
  const hasComments = useComments(workspace?.id ?? run.id).length > 0 || comments.length > 0;
  const unsent = hasFeedback ? t('unsentText') : hasComments && t('unsentComments');
  const merges = merging(run, gate);
  const lands = run.landing === 'merge' ? 'approveAndMerge' : 'approveAndPropose';
  const approval = t(anyway ? 'anyway' : merges === 'now' ? lands : 'approve');

  const isMeant = () => {
    const checks = projectsAt(run, gate).flatMap(({ evidence }) => evidence);
    const commands = checks.flatMap((it) => (it.status === 'failed' ? [it.command] : [])).join('\n');
    return anyway
      ? confirm({
          title: t('anywayTitle'),
          text: [t('anywayText', { commands }), unsent].filter(Boolean).join('\n\n'),
          action: approval,
          danger: true,
        })
      : !unsent || confirm({ title: t('unsentTitle'), text: unsent, action: approval });
  };
  const approve = async () => {
    if (!(await isMeant())) return;
    answer.mutate({ type: 'approve', anyway, digest: gate.digest, message: draft.message.trim() || null });
  };
  const close = () => edit({ open: null });

  if (!may('gates')) return <Unanswerable>{children}</Unanswerable>;
  if (draft.open === 'question') return <Asking run={run} gate={gate} />;
  if (draft.open === 'note' && canSendBack) {
    return (
      <Reply
        label={t('note')}
        value={draft.note}
        onChange={(note) => edit({ note })}
        hint={comments.length > 0 && t('comments', { count: comments.length })}
        action={t('sendBack')}
        ready={hasFeedback}
        busy={answer.isPending}
        onSubmit={() => answer.mutate({ type: 'send_back', message: feedbackText(comments, draft.note) })}
        onClose={close}
      />
    );
  }
  if (draft.open === 'message') {
    return (
      <Reply
        label={t('commitMessage')}
        value={draft.message}
        onChange={(message) => edit({ message })}
        hint={t('messageHint')}
        action={approval}
        look={anyway ? 'danger' : 'primary'}
        ready
        busy={answer.isPending}
        onSubmit={() => void approve()}
        onClose={close}
      />
    );
  }
  return (
    <div className={css.buttons}>
      <span className={css.lead}>{children}</span>
      <Button look="quiet" icon={MessageCircle} onClick={() => edit({ open: 'question' })}>
        {t('ask')}
      </Button>
      {canSendBack && (
        <Button
          look={anyway ? 'primary' : 'plain'}
          icon={CornerUpLeft}
          onClick={() => edit({ open: 'note' })}
        >
          {t('sendBack')}
          {comments.length > 0 && <Badge tone="accent">{comments.length}</Badge>}
        </Button>
      )}
      {merges !== 'never' && (
        <IconButton
          look="plain"
          icon={GitCommitHorizontal}
          label={t('editMessage')}
          className={draft.message.trim() ? css.edited : undefined}
          onClick={() => edit({ open: 'message' })}
        />
      )}
      <Button
        look={anyway ? 'danger' : 'primary'}
        className={css.main}
        icon={merges === 'now' ? GitMerge : Check}
        busy={answer.isPending}
        onClick={() => void approve()}
      >
        {approval}
      </Button>
    </div>
  );
}

export function Asking({ run, gate }: Props): ReactNode {
  const t = useT();
  const [draft, edit] = useDraft(gate);
  const session = run.questions;
  const status = useSession(session).data?.turn.status;
  const ask = useAction(async (question: string) => {
    const asked = call('gate/ask', { command: newCommand(), gate: gate.id, question });
    if (await reach(gate, asked)) edit({ question: '' });
  });
  const stop = useAction((session: string) => call('session/interrupt', { session }));
  const stopButton = session && status === 'running' && (
    <Button small needs="full" busy={stop.isPending} onClick={() => stop.mutate(session)}>
      {t('stopAnswer')}
    </Button>
  );
  return (
    <>
      {session && (
        <section className={css.answers} aria-label={t('answers')}>
          <Suspense fallback={<Loading />}>
            <Conversation session={session} />
          </Suspense>
        </section>
      )}
      <Reply
        label={t('question')}
        value={draft.question}
        onChange={(question) => edit({ question })}
        hint={stopButton || t('askHint')}
        action={t('ask')}
        busy={ask.isPending}
        onSubmit={() => ask.mutate(draft.question.trim())}
        onClose={() => edit({ open: null })}
      />
    </>
  );
}
