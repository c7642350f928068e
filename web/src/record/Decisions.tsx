// What was decided: the person's answers, and each review with the ruling on every finding.

import { MessageCircleQuestionMark, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import { Ticked } from '../gates/Prose';
import type { AskedQuestion, PanelReport, RunRecord, SeatReport, SeatVerdict } from '../protocol/generated';
import { Fold } from '../ui/Fold';
import { Card, Section } from '../ui/Page';
import { Badge, type Tone } from '../ui/Status';
import { Finding } from './Finding';
import { useT } from './messages';
import { Bullets, Details, Words } from './parts';
import css from './Record.module.css';

const VERDICTS: Record<SeatVerdict, Tone> = { approved: 'good', concerns: 'warn', blocked: 'bad' };

export function Decisions({ record: { questions, reviews } }: { record: RunRecord }): ReactNode {
  const t = useT();
  if (questions.length + reviews.length === 0) return null;
  return (
    <Section title={t('decisions')}>
      {questions.length > 0 && (
        <Card>
          {questions.map((question, index) => (
            <Answered key={index} asked={question} />
          ))}
        </Card>
      )}
      {reviews.length > 0 && (
        <Card>
          {reviews.map((report, index) => (
            <Review key={index} report={report} />
          ))}
        </Card>
      )}
    </Section>
  );
}

function Answered({ asked }: { asked: AskedQuestion }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const title = (
    <>
      <Ticked text={asked.question} />
      <span className={css.answer}>{asked.answer ? <Ticked text={asked.answer} /> : t('undecided')}</span>
    </>
  );
  return (
    <Fold
      row
      lead={<MessageCircleQuestionMark className="dim" />}
      title={title}
      marks={asked.overruled && <Badge tone="accent">{t('overruled')}</Badge>}
    >
      <Details
        of={[
          [t('topic'), phrase(asked.topic)],
          [t('changed'), asked.changed],
          [t('stakes'), asked.stakes],
          [t('options'), asked.options],
          [t('recommended'), [asked.recommended, asked.reason].filter(Boolean).join('\n')],
        ]}
      />
    </Fold>
  );
}

function Review({ report: { title, seats, findings } }: { report: PanelReport }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const open = findings.filter(({ chosen }) => chosen === null).length;
  const yours = findings.filter((it) => it.is_by_person && it.chosen !== null).length;
  const auto = findings.length - open - yours;
  const principles = [...new Set(findings.map(({ principle }) => principle))];
  const marks = (
    <>
      {seats.some(({ verdict }) => verdict === null) && <Badge tone="warn">{t('partialReview')}</Badge>}
      {findings.length === 0 && <Badge tone="good">{t('noFindings')}</Badge>}
      {auto > 0 && <Badge>{t('autoCount', { count: auto })}</Badge>}
      {yours > 0 && <Badge tone="accent">{t('yoursCount', { count: yours })}</Badge>}
      {open > 0 && <Badge tone="warn">{t('openCount', { count: open })}</Badge>}
    </>
  );
  return (
    <Fold row lead={<Users className="dim" />} title={phrase(title)} marks={marks}>
      <ul className={css.seats} aria-label={t('seats')}>
        {seats.map((seat, index) => (
          <Seat key={index} seat={seat} />
        ))}
      </ul>
      {findings.length > 0 && (
        <>
          <ul className={css.tally} aria-label={t('byPrinciple')}>
            {principles.map((principle) => (
              <li key={principle}>
                {t(`principle.${principle}`)}{' '}
                <b className="figures">{findings.filter((it) => it.principle === principle).length}</b>
              </li>
            ))}
          </ul>
          <Card>
            {findings.map((finding) => (
              <Finding key={finding.number} finding={finding} />
            ))}
          </Card>
        </>
      )}
    </Fold>
  );
}

function Seat({ seat: { role, verdict, summary, good_points } }: { seat: SeatReport }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  return (
    <li>
      <p className={css.marks}>
        <b>{phrase(role)}</b>
        <Badge tone={verdict ? VERDICTS[verdict] : 'neutral'}>{t(`seat.${verdict ?? 'silent'}`)}</Badge>
      </p>
      <Words text={summary} />
      {good_points.length > 0 && (
        <div className={css.aside}>
          <Bullets items={good_points} />
        </div>
      )}
    </li>
  );
}
