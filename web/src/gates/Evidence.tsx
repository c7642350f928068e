// What is known of a run's work: each project's checks, the size of its change, and what deserves a second look.

import {
  ChevronRight,
  CircleCheck,
  CircleDashed,
  CircleX,
  FileX,
  FlaskConical,
  History,
  type LucideIcon,
  ScrollText,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useCommon } from '../i18n/common';
import { useFormat } from '../i18n/format';
import type { CheckStatus, EvidenceView, GateView, ProjectView, RunView } from '../protocol/generated';
import { IconButton } from '../ui/Button';
import { LineCounts, type Tone } from '../ui/Status';
import css from './Evidence.module.css';
import { Verdict } from './labels';
import { showLog } from './LogDialog';
import { useT } from './messages';
import { Output } from './Output';
import { landingWords, merging, projectsAt, verificationAt } from './scope';

const MARKS: Record<CheckStatus, [LucideIcon, Tone]> = {
  passed: [CircleCheck, 'good'],
  failed: [CircleX, 'bad'],
  stale: [History, 'warn'],
  pending: [CircleDashed, 'neutral'],
};

/** A list of warnings this short is shown unfolded. */
const FEW = 3;

/** With a gate, only what that gate is about. */
export function Evidence({ run, gate }: { run: RunView; gate?: GateView }): ReactNode {
  const merges = !!gate && merging(run, gate) !== 'never';
  return (
    <div className={css.evidence}>
      <Verdict label={verificationAt(run, gate)} />
      <Verdict label={run.confinement} />
      {projectsAt(run, gate).map((project) => (
        <Project key={project.name} run={run} project={project} merges={merges} />
      ))}
    </div>
  );
}

function Project({
  run,
  project,
  merges,
}: {
  run: RunView;
  project: ProjectView;
  merges: boolean;
}): ReactNode {
  const t = useT();
  const common = useCommon();
  const { name, base, changes, evidence } = project;
  const diff = (path?: string) =>
    `/r/${run.id}/changes?${new URLSearchParams(path ? { project: name, path } : { project: name })}`;
  return (
    <div className={css.project} role="group" aria-label={name}>
      <div className={css.heading}>
        <strong className="truncate">{name}</strong>
        {merges && base && !!changes?.file_count && (
          <span className="dim truncate">
            {t(landingWords(run))} <code>{base}</code>
          </span>
        )}
        <span className="spacer" />
        {changes?.file_count === 0 && <span className="dim">{t('noChanges')}</span>}
        {!!changes?.file_count && (
          <Link href={diff(changes.files[0]?.path)} className={css.size}>
            <span className="figures">{common('files', { count: changes.file_count })}</span>
            <LineCounts added={changes.added} removed={changes.removed} />
            <span className={css.link}>
              {t('review')}
              <ChevronRight />
            </span>
          </Link>
        )}
      </div>
      {evidence.map((check, index) => (
        <Check key={index} check={check} />
      ))}
      {evidence.length === 0 && (
        <p className={css.check} data-tone="neutral">
          <CircleDashed />
          <span className="dim">{t('noChecks')}</span>
        </p>
      )}
      {changes && (
        <>
          <Warning icon={FlaskConical} title={t('tests', { count: changes.tests.length })}>
            {changes.tests.map(({ path, kind }) => (
              <li key={path}>
                <Link href={diff(path)}>{path}</Link> {kind === 'deleted' && `(${t('deleted')})`}
              </li>
            ))}
          </Warning>
          <Warning icon={FileX} title={t('leftOut', { count: changes.left_out.length })}>
            {changes.left_out.map((path) => (
              <li key={path}>{path}</li>
            ))}
          </Warning>
        </>
      )}
    </div>
  );
}

function Check({ check }: { check: EvidenceView }): ReactNode {
  const t = useT();
  const format = useFormat();
  const { command, status, tree, exit_code, duration_ms, output, log, fails_on_base } = check;
  const [Icon, tone] = MARKS[status];
  const facts = [
    status === 'failed' && (exit_code === null ? t('timedOut') : t('exitCode', { code: exit_code })),
    duration_ms !== null && format.duration(Math.ceil(duration_ms / 100) * 100),
    tree && t('tree', { tree: tree.slice(0, 7) }),
  ];
  return (
    <div>
      <div className={css.check} data-tone={tone}>
        <Icon />
        <div>
          <code>{command}</code>
          <span className={css.facts}>
            <strong>{t(`check.${status}`)}</strong>
            {facts.map((fact) => fact && ` · ${fact}`)}
          </span>
        </div>
        {log && (
          <IconButton
            small
            icon={ScrollText}
            label={t('log', { command })}
            onClick={() => showLog(log, command)}
          />
        )}
      </div>
      {status === 'failed' && (
        <div className={css.failure}>
          {output?.trim() && <Output tail text={output} label={t('output', { command })} />}
          {fails_on_base !== null && <p>{t(fails_on_base ? 'baseFails' : 'basePasses')}</p>}
        </div>
      )}
    </div>
  );
}

function Warning(props: { icon: LucideIcon; title: string; children: ReactNode[] }): ReactNode {
  const { icon: Icon, title, children } = props;
  if (children.length === 0) return null;
  return (
    <details className={css.warning} open={children.length <= FEW}>
      <summary>
        <Icon />
        <span>{title}</span>
        <ChevronRight />
      </summary>
      <ul className="mono">{children}</ul>
    </details>
  );
}
