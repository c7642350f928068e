// Beside a chat: its projects, what has changed in them, the workspace's runs and the agents' notes.

import { ArrowRight, FolderGit2, GitMerge } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '../app/address';
import { useChanges } from '../changes/useChanges';
import { offers } from '../hosts/here';
import { useCommon } from '../i18n/common';
import { baseName } from '../i18n/format';
import type { Notes, ProjectChanges, SessionView, WorkspaceView } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { launchRun } from '../launch/launch';
import { RunRow } from '../runs/RunRow';
import { Button } from '../ui/Button';
import { Card, Row, Section } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Badge, LineCounts } from '../ui/Status';
import { Hooks } from './Hooks';
import { useT } from './messages';
import css from './workspaces.module.css';

const [FILES_SHOWN, RUNS_SHOWN] = [12, 5];

interface Props {
  of: string;
  /** The address of the page. */
  here: string;
  workspace?: WorkspaceView;
  session?: SessionView;
}

export function Inspector({ of, here, workspace, session }: Props): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const runs = useOverview().data?.runs.filter((run) => run.started_in === of) ?? [];
  // Its work is in worktrees of its own.
  const started = runs.find((run) => run.chat === session?.id && run.ended_at === null && run.size.files > 0);
  return (
    <aside className={css.inspector} aria-label={t('inspector')} tabIndex={0}>
      {workspace && (
        <Section title={t('projects')}>
          {workspace.projects.map(({ name, repo, base, branch }) => (
            <div key={name} className={css.project}>
              <FolderGit2 className="dim" />
              <strong className="truncate" title={repo}>
                {name}
              </strong>
              {!branch && <Badge>{t('kind.none')}</Badge>}
              <p className="dim mono">
                <span className="truncate" title={branch ?? repo}>
                  {branch ?? repo}
                </span>
                {base && (
                  <>
                    <ArrowRight />
                    {base}
                  </>
                )}
              </p>
            </div>
          ))}
        </Section>
      )}
      {started && (
        <Changed of={started.id} here={`/r/${started.id}`} title={t('changesOf', { run: started.id })} />
      )}
      {!workspace?.archived && <Changed of={of} here={here} workspace={workspace} />}
      {workspace && (
        <Section title={common('runs')} count={runs.length}>
          <Card>
            {runs.length === 0 && <Empty small title={t('noRuns')} />}
            {runs.slice(0, RUNS_SHOWN).map((run) => (
              <RunRow key={run.id} run={run} narrow />
            ))}
          </Card>
        </Section>
      )}
      {workspace && <Hooks workspace={workspace} />}
      {session?.notes.summary && <AgentNotes notes={session.notes} />}
    </aside>
  );
}

function Changed({ of, here, workspace, title }: Props & { title?: string }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const changes = useChanges(of);
  const count = changes.data?.reduce((sum, project) => sum + project.file_count, 0) ?? 0;
  const actions = count > 0 && (
    <>
      <Button small onClick={() => navigate(`${here}/changes`)}>
        {t('review')}
      </Button>
      {offers(workspace, 'merge') && (
        <Button
          small
          icon={GitMerge}
          onClick={() => void launchRun({ workspace: of, workflow: 'builtin:merge' })}
        >
          {t('merge')}
        </Button>
      )}
    </>
  );
  const rows = (projects: ProjectChanges[]) =>
    projects
      .flatMap(({ project, files }) => files.slice(0, FILES_SHOWN).map((file) => ({ project, ...file })))
      .slice(0, FILES_SHOWN)
      .map(({ project, path, added, removed }) => (
        <Row
          key={`${project}/${path}`}
          className={css.file}
          href={`${here}/changes?${new URLSearchParams({ project, path })}`}
        >
          <span className="truncate" title={path}>
            {baseName(path)}
          </span>
          <span className="spacer truncate dim">
            {[...(projects.length > 1 ? [project] : []), ...path.split('/').slice(0, -1)].join('/')}
          </span>
          {added !== null && <LineCounts added={added} removed={removed ?? 0} />}
        </Row>
      ));
  return (
    <Section title={title ?? common('changes')} count={count} action={actions}>
      <Card>
        <Loaded from={changes} rows={1}>
          {(projects) =>
            count === 0 ? (
              <Empty small title={projects.find((it) => it.problem)?.problem ?? t('noChanges')} />
            ) : (
              rows(projects)
            )
          }
        </Loaded>
        {count > FILES_SHOWN && (
          <Row className={`${css.file} dim`} href={`${here}/changes`}>
            {t('moreFiles', { count: count - FILES_SHOWN })}
          </Row>
        )}
      </Card>
    </Section>
  );
}

function AgentNotes({ notes: { summary, decisions, open_steps } }: { notes: Notes }): ReactNode {
  const t = useT();
  const list = (title: string, lines: string[]) =>
    lines.length > 0 && (
      <>
        <h3>{title}</h3>
        <ul>
          {lines.map((line, index) => (
            <li key={index}>{line}</li>
          ))}
        </ul>
      </>
    );
  return (
    <Section title={t('notes')}>
      <div className={css.agentNotes}>
        <p>{summary}</p>
        {list(t('decisions'), decisions)}
        {list(t('openSteps'), open_steps)}
      </div>
    </Section>
  );
}
