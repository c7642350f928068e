// A workspace's merge judges a copy of its changes. This says when that copy is old, and leads back to the workspace.

import { History, MessageSquareWarning, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '../app/address';
import { useChanges } from '../changes/useChanges';
import type { ProjectChanges, RunView, WorkspaceView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { launchRun } from '../launch/launch';
import { Button } from '../ui/Button';
import { Note } from '../ui/Status';
import css from './Gate.module.css';
import { useT } from './messages';
import { plain } from './Output';

function versions({ file_count, files }: ProjectChanges): string {
  return JSON.stringify([file_count, files.map(({ path, version }) => [path, version])]);
}

function hasMoved(now: ProjectChanges[], copy: ProjectChanges[]): boolean {
  return now.some((project) => {
    const copied = copy.find((it) => it.project === project.project);
    if (project.problem || copied?.problem) return false;
    return copied
      ? copied.to !== project.to && versions(copied) !== versions(project)
      : project.file_count > 0;
  });
}

export function WaysBack({ run, workspace }: { run: RunView; workspace: WorkspaceView }): ReactNode {
  const t = useT();
  const now = useChanges(workspace.id).data;
  const copy = useChanges(run.id).data;
  const isOld = !!now && !!copy && hasMoved(now, copy);
  const chat = useOverview().data?.chats.find((it) => it.workspace === workspace.id && !it.archived);
  const failures = run.projects.flatMap(({ name, evidence }) =>
    evidence
      .filter(({ status }) => status === 'failed')
      .map(({ command, output }) => {
        const quoted = plain(output ?? '').replace(/^/gm, '    ');
        return `${t('failureMessage', { command, project: name })}\n\n${quoted}`.trimEnd();
      }),
  );
  const send = useAction(async () => {
    const { sendToChat } = await import('../chat/send');
    const to = { session: chat?.id, workspace: workspace.id };
    navigate(`/s/${(await sendToChat({ ...to, message: failures.join('\n\n') })).id}`);
  });
  const again = () => launchRun({ workspace: workspace.id, workflow: 'builtin:merge', task: run.task });
  return (
    <>
      {isOld && (
        <Note tone="warn" icon={History}>
          <strong>{t('moved')}</strong> {t('movedText')}
        </Note>
      )}
      <div className={css.buttons}>
        {failures.length > 0 && (
          <Button
            look={isOld ? 'plain' : 'primary'}
            icon={MessageSquareWarning}
            busy={send.isPending}
            onClick={() => send.mutate()}
          >
            {t('sendFailure')}
          </Button>
        )}
        <Button icon={RefreshCw} onClick={() => void again()}>
          {t('checkAgain')}
        </Button>
      </div>
    </>
  );
}
