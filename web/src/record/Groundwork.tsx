// What was settled before the work: the prompt's score, and the capabilities at hand.

import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import type { CapabilityRow, CapabilityState, PromptScore, RunRecord } from '../protocol/generated';
import { Fold } from '../ui/Fold';
import { Card, Section } from '../ui/Page';
import { Badge, type Tone } from '../ui/Status';
import { Table } from '../ui/Table';
import { useT } from './messages';
import { Details, useFigure, Words } from './parts';
import css from './Record.module.css';

const QUADRANTS = ['both', 'model', 'neither', 'you'] as const;
const STATES: Record<CapabilityState, Tone> = {
  'built-in': 'good',
  present: 'good',
  missing: 'warn',
  unlisted: 'neutral',
};

export function Groundwork({ record: { prompt, capabilities } }: { record: RunRecord }): ReactNode {
  const t = useT();
  if (!prompt && capabilities.length === 0) return null;
  return (
    <Section title={t('groundwork')}>
      <Card>
        {prompt && <Prompt prompt={prompt} />}
        {capabilities.length > 0 && <Capabilities rows={capabilities} />}
      </Card>
    </Section>
  );
}

function Prompt({ prompt }: { prompt: PromptScore }): ReactNode {
  const [t, figure] = [useT(), useFigure()];
  const { score, quadrant, ratings, cap, undefined_terms, faults, is_judged, rewrite } = prompt;
  const mark = <Badge tone={score >= 7 ? 'good' : 'warn'}>{t('score', { score: figure(score) })}</Badge>;
  return (
    <Fold row title={t('prompt')} marks={mark}>
      <Details
        of={[
          [t('quadrant'), `${quadrant} · ${t(`knows.${QUADRANTS[quadrant - 1] ?? 'both'}`)}`],
          [
            t('ratings'),
            ratings.map((it) => `${it.name}: ${figure(it.value)} × ${Math.round(it.weight * 100)}%`),
          ],
          [t('cap'), cap],
          [t('undefinedTerms'), { codes: undefined_terms }],
          [t('faults'), faults.map(({ message, advice }) => `${message}\n${advice}`)],
          [t('rewrite'), rewrite],
        ]}
      />
      <Words dim text={t(is_judged ? 'judged' : 'unjudged')} />
    </Fold>
  );
}

function Capabilities({ rows }: { rows: CapabilityRow[] }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const lacking = rows.filter((it) => it.state === 'missing' && (it.applies || it.layer === 1)).length;
  const marks = (
    <>
      <span className={css.aside}>
        {t('applying', { applying: rows.filter(({ applies }) => applies).length, total: rows.length })}
      </span>
      {lacking > 0 && <Badge tone="warn">{t('lacking', { count: lacking })}</Badge>}
    </>
  );
  return (
    <Fold row title={t('capabilities')} marks={marks}>
      <Card>
        <Table
          label={t('capabilities')}
          heads={[t('capability'), t('applies'), t('status')]}
          rows={rows.map(({ id, name, layer, state, applies, note }) => [
            id,
            <>
              {layer > 0 && <span className="dim">L{layer}</span>} {phrase(name)}
              <Words dim text={note} />
            </>,
            t(applies ? 'yes' : 'no'),
            <Badge key="state" tone={state === 'missing' && !applies ? 'neutral' : STATES[state]}>
              {t(`state.${state}`)}
            </Badge>,
          ])}
        />
      </Card>
    </Fold>
  );
}
