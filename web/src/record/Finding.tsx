// A reviewer's finding: its background, and who decided what.

import { Check, Cog, Hourglass, User } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import { Prose, Ticked } from '../gates/Prose';
import type { PanelFinding, Risk } from '../protocol/generated';
import { Fold } from '../ui/Fold';
import { Badge, type Tone } from '../ui/Status';
import { useT } from './messages';
import { Codes } from './parts';
import css from './Record.module.css';

const RISKS: Record<Risk, Tone> = { critical: 'bad', high: 'warn', medium: 'neutral', low: 'neutral' };

/** How an answer names the option at this place. */
export const letter = (place: number): string => String.fromCharCode(97 + place);

export function Finding({ finding }: { finding: PanelFinding }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const { number, title, options, chosen, recommended, is_by_person, principle } = finding;
  const outcome = t(chosen !== null && options[chosen]?.changes ? 'adopted' : 'leftAsIs');
  const ruling =
    chosen === null ? (
      <Badge tone="warn" icon={Hourglass}>
        {t('undecided')}
      </Badge>
    ) : (
      <Badge tone={is_by_person ? 'accent' : 'neutral'} icon={is_by_person ? User : Cog}>
        {t(is_by_person ? 'byPerson' : 'byRule', { outcome })}
      </Badge>
    );
  return (
    <Fold row title={<Ticked text={`${number}. ${title}`} />} marks={ruling}>
      <p className={css.marks}>
        <FindingMarks finding={finding} />
        <span className={css.aside}>{t('principle', { name: t(`principle.${principle}`) })}</span>
      </p>
      <Background finding={finding} />
      <ul className={css.options} aria-label={t('options')}>
        {options.map(({ text }, place) => (
          <li key={place} data-chosen={place === chosen || undefined}>
            <b>{letter(place)}</b>
            <span>
              <Ticked text={phrase(text)} />{' '}
              {place === recommended && <span className={css.aside}>{t('recommended')}</span>}
            </span>
            {place === chosen && <Check role="img" aria-label={t('chosen')} />}
          </li>
        ))}
      </ul>
    </Fold>
  );
}

export function FindingMarks({ finding: { disposition, tag, risk } }: { finding: PanelFinding }): ReactNode {
  const t = useT();
  return (
    <>
      {disposition === 'blocker' && <Badge tone="bad">{t('blocker')}</Badge>}
      {tag && <Badge tone={tag === 'security' ? 'risk' : 'accent'}>{t(`tag.${tag}`)}</Badge>}
      <Badge tone={RISKS[risk]}>{t(`risk.${risk}`)}</Badge>
    </>
  );
}

export function Background({ finding: { detail, sources, places } }: { finding: PanelFinding }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  return (
    <>
      {detail && <Prose text={detail} />}
      <p className={css.marks}>
        <span className={css.aside}>{t('raisedBy', { roles: sources.map(phrase).join(', ') })}</span>
        <Codes items={places} />
      </p>
    </>
  );
}
