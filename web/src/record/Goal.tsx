// The goal contract, and how far the evidence meets each of its criteria.

import { Ban, CircleCheck, CircleDashed, CircleX, Contrast, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import { Prose, Ticked } from '../gates/Prose';
import type { Contract, CriterionRow, CriterionStatus, GoalStatus, RunRecord } from '../protocol/generated';
import { Fold } from '../ui/Fold';
import { Card } from '../ui/Page';
import { Badge, Note, type Tone } from '../ui/Status';
import css from './Goal.module.css';
import { useT } from './messages';
import { Bullets, Details, LogButton, useFigure } from './parts';
import './phrases';

const LOOKS: Record<GoalStatus | CriterionStatus, [LucideIcon, Tone]> = {
  done: [CircleCheck, 'good'],
  partial: [Contrast, 'warn'],
  blocked: [Ban, 'bad'],
  pass: [CircleCheck, 'good'],
  fail: [CircleX, 'bad'],
  'needs-review': [CircleDashed, 'neutral'],
};

export function GoalBadge({ status }: { status: GoalStatus }): ReactNode {
  const [t, [icon, tone]] = [useT(), LOOKS[status]];
  return (
    <Badge icon={icon} tone={tone} title={t(`goal.${status}.means`)}>
      {t(`goal.${status}`)}
    </Badge>
  );
}

/** A gate's message may hold the result as Markdown, for clients that cannot draw it. */
const RESULT_IN_WORDS =
  /^\*\*(DONE|PARTIAL|BLOCKED|Not yet verified)\*\*$(\n+\|.*)*(\n+What remains:(\n+- .*)+)?/gm;

export function GoalAtGate({ record, detail }: { record: RunRecord; detail: string }): ReactNode {
  const phrase = usePhrase();
  const rest = detail.replace(RESULT_IN_WORDS, '').trim();
  return (
    <>
      {rest && <Prose text={phrase(rest)} />}
      <Goal record={record} />
    </>
  );
}

export function Goal({ record: { contract, result } }: { record: RunRecord }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  if (!contract) return null;
  const { status = null, rows = [], remains = [] } = result ?? {};
  const isLong = contract.objective.length > 200 || contract.objective.includes('\n');
  const passed = rows.filter((row) => row.status === 'pass').length;
  return (
    <Card className={css.goal}>
      <div className={css.objective}>
        <p tabIndex={isLong ? 0 : undefined} className={isLong ? css.long : undefined}>
          <Ticked text={contract.objective} />
        </p>
        <div>
          {status ? <GoalBadge status={status} /> : <Badge icon={CircleDashed}>{t('goal.open')}</Badge>}
          {status && rows.length > 0 && (
            <small className="dim figures">{t('passed', { passed, total: rows.length })}</small>
          )}
        </div>
      </div>
      {rows.length > 0 && (
        <table className={css.criteria} aria-label={t('criteria')}>
          <thead>
            <tr>
              <th scope="col">{t('criterion')}</th>
              <th scope="col">{t('status')}</th>
              <th scope="col">{t('evidence')}</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <Criterion key={index} row={row} contract={contract} />
            ))}
          </tbody>
        </table>
      )}
      {status && remains.length > 0 && (
        <div className={css.remains}>
          <Note tone="warn">
            <strong>{t('remains')}</strong>
            <Bullets items={remains.map(phrase)} />
          </Note>
        </div>
      )}
      <Terms contract={contract} />
    </Card>
  );
}

function Criterion({ row, contract }: { row: CriterionRow; contract: Contract }): ReactNode {
  const [t, phrase, figure] = [useT(), usePhrase(), useFigure()];
  const { id, text, command, status, evidence, log } = row;
  const [icon, tone] = LOOKS[status];
  const target = id ? contract.criteria.find((it) => it.id === id)?.target : null;
  return (
    <tr>
      <th scope="row">
        <p>
          {id && <span className="dim figures">{id} </span>}
          <Ticked text={id ? text : phrase(text)} />
        </p>
        <p className={css.how}>
          {command ? command !== text && <code>{command}</code> : t('byYou')}
          {target && ` · ${t(`bound.${target.direction}`, { value: figure(target.value) })}`}
        </p>
      </th>
      <td>
        <Badge icon={icon} tone={tone}>
          {t(status === 'needs-review' && command ? 'criterion.unrun' : `criterion.${status}`)}
        </Badge>
      </td>
      <td>
        <div className={css.evidence}>
          <span>
            <Ticked text={phrase(evidence)} />
          </span>
          <LogButton log={log} of={command ?? text} />
        </div>
      </td>
    </tr>
  );
}

function Terms({ contract }: { contract: Contract }): ReactNode {
  const t = useT();
  const { constraints, non_goals, strategy, stories, requirements } = contract;
  const { edge_cases, assumptions, entities, open_questions } = contract;
  const spec = [stories, requirements, edge_cases, assumptions, entities, open_questions];
  return (
    <>
      {(constraints.length + non_goals.length > 0 || strategy) && (
        <Fold row title={t('terms')}>
          <Details
            of={[
              [t('constraints'), constraints],
              [t('nonGoals'), non_goals],
              [t('strategy'), strategy],
            ]}
          />
        </Fold>
      )}
      {spec.some((list) => list.length > 0) && (
        <Fold row title={t('spec')}>
          <Details
            of={[
              [
                t('stories'),
                stories.map(({ id, priority, text, acceptance }) =>
                  [`${id} (P${priority}) ${text}`, ...acceptance].join('\n– '),
                ),
              ],
              [t('requirements'), requirements.map(({ id, text }) => `${id} ${text}`)],
              [t('edgeCases'), edge_cases],
              [t('assumptions'), assumptions],
              [t('entities'), entities],
              [t('openQuestions'), open_questions],
            ]}
          />
        </Fold>
      )}
    </>
  );
}
