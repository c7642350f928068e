// The body of a gate at which a person decides the findings that no principle could settle.

import { type ReactNode, useId } from 'react';
import { useDraft } from '../gates/answer';
import gateCss from '../gates/Gate.module.css';
import { usePhrase } from '../gates/phrases';
import { Prose, Ticked } from '../gates/Prose';
import { useFreshRun } from '../gates/useFreshRun';
import type { GateView, PanelFinding, PanelReport } from '../protocol/generated';
import { Fold } from '../ui/Fold';
import { Card } from '../ui/Page';
import { Loaded } from '../ui/States';
import { Badge, Note } from '../ui/Status';
import { Consent } from './Confirmation';
import { Background, Finding, FindingMarks, letter } from './Finding';
import { useT } from './messages';
import css from './Record.module.css';

export function DecisionsGate({ gate }: { gate: GateView }): ReactNode {
  return (
    <Loaded from={useFreshRun(gate.run)}>
      {(run) => <Choices gate={gate} report={run.record?.reviews.at(-1)} />}
    </Loaded>
  );
}

function Choices({ gate, report }: { gate: GateView; report?: PanelReport }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const { findings: all = [], seats = [] } = report ?? {};
  const silent = seats.flatMap(({ role, verdict }) => (verdict ? [] : phrase(role)));
  const [draft, edit] = useDraft(gate);
  const asked = (gate.findings ?? []).flatMap((wanted) => all.filter(({ number }) => number === wanted));
  const settled = all.filter((it) => it.chosen !== null && !it.is_by_person && !asked.includes(it));
  // The draft is the answer itself, such as `2b 5a`: the choices that are not the recommended ones.
  const picks = draft.message.split(' ');
  const pickOf = ({ number, options, recommended }: PanelFinding) => {
    const place = options.findIndex((_, place) => picks.includes(`${number}${letter(place)}`));
    return place < 0 ? recommended : place;
  };
  const pick = (finding: PanelFinding, place: number) => {
    const words = asked.flatMap((it) => {
      const chosen = it === finding ? place : pickOf(it);
      return chosen === it.recommended ? [] : `${it.number}${letter(chosen)}`;
    });
    edit({ message: words.join(' ') });
  };
  return (
    <>
      <div className={gateCss.body}>
        {/* The run's view can be a moment behind the list of gates. */}
        {asked.length === 0 && <Prose text={gate.detail} />}
        {silent.length > 0 && <Note tone="warn">{t('silentSeats', { roles: silent.join(', ') })}</Note>}
        {asked.map((it) => (
          <Choice key={it.number} finding={it} value={pickOf(it)} onChange={(place) => pick(it, place)} />
        ))}
        {settled.length > 0 && (
          <Fold title={t('settled', { count: settled.length })}>
            <Card>
              {settled.map((it) => (
                <Finding key={it.number} finding={it} />
              ))}
            </Card>
          </Fold>
        )}
      </div>
      <Consent
        gate={gate}
        action={t(draft.message ? 'applyChoices' : 'takeRecommended')}
        text={draft.message}
        back={t('revise')}
      />
    </>
  );
}

interface ChoiceProps {
  finding: PanelFinding;
  value: number;
  onChange: (place: number) => void;
}

function Choice({ finding, value, onChange }: ChoiceProps): ReactNode {
  const [t, phrase, id] = [useT(), usePhrase(), useId()];
  return (
    <div className={css.choice}>
      <div className={css.marks}>
        <h4 id={id}>
          <Ticked text={`${finding.number}. ${finding.title}`} />
        </h4>
        <FindingMarks finding={finding} />
      </div>
      <Background finding={finding} />
      <div className={css.options} role="radiogroup" aria-labelledby={id}>
        {finding.options.map(({ text }, place) => (
          <label key={place} data-chosen={place === value || undefined}>
            <input type="radio" name={id} checked={place === value} onChange={() => onChange(place)} />
            <b>{letter(place)}</b>
            <span>
              <Ticked text={phrase(text)} />{' '}
              {place === finding.recommended && <Badge tone="good">{t('recommended')}</Badge>}
            </span>
          </label>
        ))}
      </div>
    </div>
  );
}
