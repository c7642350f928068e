// What the lenses of a review found, merged into one report with a verdict.

import { BadgeCheck, CircleHelp, History, OctagonX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { visible } from '../code/text';
import type { Finding, RunView } from '../protocol/generated';
import { Checkbox } from '../ui/Field';
import { Badge } from '../ui/Status';
import { type Choice, mustFix, useChoice } from './choice';
import { FindingCard } from './FindingCard';
import { FixBar } from './FixBar';
import { useT } from './messages';
import css from './Review.module.css';

const VERDICTS = {
  'can-merge': [BadgeCheck, 'good'],
  'must-fix': [OctagonX, 'bad'],
  incomplete: [CircleHelp, 'warn'],
} as const;

export function ReviewReport({ run }: { run: RunView }): ReactNode {
  const t = useT();
  const choice = useChoice(run);
  if (!run.review) return null;
  const { verdict, stale, findings, lenses } = run.review;
  const [Icon, tone] = VERDICTS[verdict];
  const [grave, advice] = [findings.filter(mustFix), findings.filter((it) => !mustFix(it))];
  return (
    <section className={css.report} aria-label={t('report')}>
      <header data-tone={stale ? 'neutral' : tone}>
        <Icon />
        <h3>{t(`verdict.${verdict}`)}</h3>
        {stale && (
          <Badge tone="warn" icon={History}>
            {t('stale')}
          </Badge>
        )}
        <span className="dim">{stale ? t('staleText') : t(`means.${verdict}`, { count: grave.length })}</span>
      </header>
      <dl className={css.lenses}>
        {lenses.map(({ lens, summary }) => (
          <div key={lens}>
            <dt>{t(`lens.${lens}`)}</dt>
            <dd data-tone={summary === null ? 'warn' : undefined}>{summary ?? t('noReport')}</dd>
          </div>
        ))}
      </dl>
      <Findings run={run} title={t('mustFix')} findings={grave} choice={choice} />
      <Findings run={run} title={t('advice')} findings={advice} choice={choice} />
      {findings.length === 0 ? <p className={css.none}>{t('none')}</p> : <FixBar run={run} />}
    </section>
  );
}

function Findings(props: { run: RunView; title: string; findings: Finding[]; choice: Choice }): ReactNode {
  const { run, title, findings, choice } = props;
  const t = useT();
  if (findings.length === 0) return null;
  return (
    <div role="group" aria-label={title} className={css.group}>
      <div className={css.heading}>
        {choice.fixer && (
          <Checkbox
            hideLabel
            label={t('chooseAll', { group: title })}
            checked={findings.every(({ number }) => choice.chosen.includes(number))}
            onChange={(isChosen) => choice.choose(findings, isChosen)}
          />
        )}
        <h4>{title}</h4>
        <span className="dim figures">{findings.length}</span>
      </div>
      {findings.map((finding) => {
        const { number, project, file, line } = finding;
        const address = new URLSearchParams({ project: project ?? '', path: file, finding: String(number) });
        const path = project && run.projects.length > 1 ? `${project}/${file}` : file;
        return (
          <FindingCard key={number} finding={finding} choice={choice}>
            {path && (
              <Link className="mono" href={`/r/${run.id}/changes?${address.toString()}`}>
                {visible(path)}
                {line !== null && `:${line}`}
              </Link>
            )}
          </FindingCard>
        );
      })}
    </div>
  );
}
