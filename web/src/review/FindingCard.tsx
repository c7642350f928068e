// One finding, in the report and on the diff alike.

import type { ReactNode } from 'react';
import type { Finding, Severity } from '../protocol/generated';
import { Checkbox } from '../ui/Field';
import { Badge, type Tone } from '../ui/Status';
import type { Choice } from './choice';
import { useT } from './messages';
import css from './Review.module.css';

const TONES: Record<Severity, Tone> = { blocker: 'bad', major: 'bad', minor: 'warn', note: 'neutral' };

interface Props {
  finding: Finding;
  choice: Choice;
  /** Where it is, or why it is not there. */
  children?: ReactNode;
}

function withCode(text: string): ReactNode {
  return text
    .split(/(?<!`)`([^`\n]+)`(?!`)/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function FindingCard({ finding, choice, children }: Props): ReactNode {
  const t = useT();
  const { number, severity, title, detail, lenses } = finding;
  return (
    <div role="group" aria-label={t('finding', { number, title })} className={css.finding}>
      {choice.fixer && (
        <Checkbox
          hideLabel
          label={t('choose', { number })}
          checked={choice.chosen.includes(number)}
          onChange={(isChosen) => choice.choose([finding], isChosen)}
        />
      )}
      <div>
        <p className={css.title}>
          <Badge tone={TONES[severity]}>{t(`severity.${severity}`)}</Badge> <strong>{withCode(title)}</strong>
        </p>
        {detail && <p className={css.detail}>{withCode(detail)}</p>}
        <p className={css.facts}>
          {children}
          <span>{lenses.map((lens) => t(`lens.${lens}`)).join(' · ')}</span>
          <span className="figures">#{number}</span>
        </p>
      </div>
    </div>
  );
}
