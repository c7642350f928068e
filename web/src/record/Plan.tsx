// The plan: its tasks by phase, and the assumptions of it that proved wrong.

import { GitBranch, Undo2 } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Ticked } from '../gates/Prose';
import type { Fallback, PlanTask, RunRecord, RunView, WorktreeView } from '../protocol/generated';
import { Fold } from '../ui/Fold';
import { Card, Section } from '../ui/Page';
import { Badge, StatusIcon } from '../ui/Status';
import { useT } from './messages';
import { Details, useFigure, Words } from './parts';
import css from './Record.module.css';

export function Plan({ run, record: { plan, fallbacks } }: { run: RunView; record: RunRecord }): ReactNode {
  const [t, figure] = [useT(), useFigure()];
  if (!plan) return null;
  const { summary, tasks, risks, violations, weaknesses, score } = plan;
  const phases = [...new Set(tasks.map(({ phase }) => phase))];
  const done = tasks.filter(({ status }) => status === 'done').length;
  const facts = (
    <span className={css.aside}>
      {t('tasksDone', { done, total: tasks.length })} · {t('score', { score: figure(score) })}
    </span>
  );
  const worktreeOf = ({ id }: PlanTask) =>
    run.worktrees.find(({ project, present }) => present && project.endsWith(`@${id}`));
  return (
    <Section title={t('plan')} action={facts}>
      <Card>
        {summary && (
          <div className={css.padded}>
            <Words text={summary} />
          </div>
        )}
        {phases.map((phase) => (
          <Fragment key={phase}>
            {phase && <h3 className={css.band}>{/^\d+$/.test(phase) ? t('phase', { phase }) : phase}</h3>}
            {tasks
              .filter((task) => task.phase === phase)
              .map((task) => (
                <Task key={task.id} task={task} worktree={worktreeOf(task)} isOver={run.ended_at !== null} />
              ))}
          </Fragment>
        ))}
        {risks.length + violations.length + weaknesses.length > 0 && (
          <Fold
            row
            title={t('caveats')}
            marks={violations.length > 0 && <Badge tone="warn">{t('violations')}</Badge>}
          >
            <Details
              of={[
                [t('risks'), risks],
                [t('violations'), violations],
                [t('weaknesses'), weaknesses],
              ]}
            />
          </Fold>
        )}
        {fallbacks.map((fallback, index) => (
          <WrongAssumption key={index} fallback={fallback} />
        ))}
      </Card>
    </Section>
  );
}

function Task(props: { task: PlanTask; worktree?: WorktreeView; isOver: boolean }): ReactNode {
  const t = useT();
  const { task, worktree, isOver } = props;
  const marks = (
    <>
      {task.depends_on.length > 0 && (
        <span className={css.aside}>{t('after', { tasks: task.depends_on.join(', ') })}</span>
      )}
      {worktree && <Badge icon={GitBranch}>{t('ownWorktree')}</Badge>}
      {task.loosens.length > 0 && <Badge tone="warn">{t('loosens')}</Badge>}
      {task.exempt ? (
        <Badge tone="warn">{t('exempt')}</Badge>
      ) : (
        task.test_first && <Badge>{t('testFirst')}</Badge>
      )}
    </>
  );
  return (
    <Fold
      row
      lead={<StatusIcon status={isOver && task.status === 'running' ? 'aborted' : task.status} />}
      title={<TaskName id={task.id} title={task.title} />}
      marks={marks}
    >
      <Details
        of={[
          [t('change'), task.change],
          [t('project'), task.project],
          [t('files'), { codes: task.files }],
          [t('place'), task.place],
          [t('tests'), { codes: task.tests }],
          [t('loosens'), { codes: task.loosens }],
          [t('check'), { codes: [task.check] }],
          [t('expect'), task.expect],
          [t('whyExempt'), task.exempt],
          [t('covers'), task.covers.join(', ')],
          [t('impact'), task.impact],
          [t('rollback'), task.rollback],
          [t('worktree'), { codes: [worktree?.path ?? null] }],
        ]}
      />
    </Fold>
  );
}

export function TaskName({ id, title = '' }: { id: string; title?: string }): ReactNode {
  return (
    <>
      <span className="dim">{id}</span> <Ticked text={title} />
    </>
  );
}

function WrongAssumption({ fallback }: { fallback: Fallback }): ReactNode {
  const t = useT();
  const { task, assumed, found, done, is_second, is_amended } = fallback;
  const marks = (
    <>
      {is_second && <Badge tone="warn">{t('secondFallback')}</Badge>}
      <Badge tone={is_amended ? 'neutral' : 'warn'}>{t(is_amended ? 'amended' : 'unamended')}</Badge>
    </>
  );
  return (
    <Fold
      row
      lead={<Undo2 className="dim" />}
      title={t('fallback', { task })}
      marks={marks}
      open={!is_amended}
    >
      <Details
        of={[
          [t('assumed'), assumed],
          [t('found'), found],
          [t('doneByThen'), done.join(', ')],
        ]}
      />
    </Fold>
  );
}
