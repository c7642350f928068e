// What the engine saw for itself, task by task: tests that failed and passed, edits put back, and hypotheses.

import { Ban, CircleCheck, FlaskConical, Lightbulb, type LucideIcon, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useT as useGateWords } from '../gates/messages';
import { usePhrase } from '../gates/phrases';
import type { Hypothesis, HypothesisStatus, Proof, ProofKind, RunRecord } from '../protocol/generated';
import { CopyButton } from '../ui/Button';
import { Fold } from '../ui/Fold';
import { Card, Section } from '../ui/Page';
import { Badge, type Tone } from '../ui/Status';
import { useT } from './messages';
import { LogButton, Words } from './parts';
import { TaskName } from './Plan';
import css from './Record.module.css';

const KINDS: Record<ProofKind, [LucideIcon, Tone]> = {
  red: [FlaskConical, 'accent'],
  green: [CircleCheck, 'good'],
  refused: [Ban, 'warn'],
  'put-back': [Undo2, 'risk'],
};
const HYPOTHESES: Record<HypothesisStatus, Tone> = { reproduced: 'accent', confirmed: 'good', failed: 'bad' };

export function Proofs({ record: { proofs, hypotheses, plan } }: { record: RunRecord }): ReactNode {
  const t = useT();
  const all = [...proofs, ...hypotheses].sort((a, b) => a.at - b.at);
  if (all.length === 0) return null;
  const planned = plan?.tasks ?? [];
  const tasks = new Set([...planned.map(({ id }) => id), ...all.map(({ task }) => task)]);
  return (
    <Section title={t('evidence')}>
      <Card>
        {[...tasks].map((task) => {
          const own = all.filter((it) => it.task === task);
          const title = planned.find(({ id }) => id === task)?.title;
          return (
            own.length > 0 && (
              <Fold
                key={task}
                row
                title={task === null ? t('wholeRun') : <TaskName id={task} title={title} />}
                marks={<Tally of={own} />}
              >
                <ol className={css.events}>
                  {own.map((it, index) =>
                    'kind' in it ? <Seen key={index} proof={it} /> : <Tried key={index} hypothesis={it} />,
                  )}
                </ol>
              </Fold>
            )
          );
        })}
      </Card>
    </Section>
  );
}

function Tally({ of }: { of: (Proof | Hypothesis)[] }): ReactNode {
  const t = useT();
  const kinds = of.flatMap((it) => ('kind' in it ? it.kind : []));
  const count = of.length - kinds.length;
  return (
    <>
      {[...new Set(kinds)].map((kind) => (
        <KindBadge key={kind} kind={kind} times={kinds.filter((it) => it === kind).length} />
      ))}
      {count > 0 && <Badge icon={Lightbulb}>{t('hypotheses', { count })}</Badge>}
    </>
  );
}

function KindBadge({ kind, times = 1 }: { kind: ProofKind; times?: number }): ReactNode {
  const [t, [icon, tone]] = [useT(), KINDS[kind]];
  return (
    <Badge icon={icon} tone={tone} title={t(`proof.${kind}.means`)}>
      {t(`proof.${kind}`)}
      {times > 1 && ` ×${times}`}
    </Badge>
  );
}

function Seen({ proof: { kind, text, command, object, log } }: { proof: Proof }): ReactNode {
  const [t, gateWords, phrase] = [useT(), useGateWords(), usePhrase()];
  // Then the object is the commit that keeps the edits, which the text names.
  const isKept = kind === 'put-back';
  const tree = isKept ? null : object?.slice(0, 7);
  return (
    <li>
      <KindBadge kind={kind} />
      <div>
        <Words text={phrase(text)} />
        <p className={css.aside}>
          {command && <code>{command}</code>}
          {command && tree && ' · '}
          {tree && <span className="figures">{gateWords('tree', { tree })}</span>}
        </p>
      </div>
      {isKept && object && <CopyButton text={object} label={t('copyCommit')} />}
      <LogButton log={log} of={command ?? t(`proof.${kind}`)} />
    </li>
  );
}

function Tried({ hypothesis }: { hypothesis: Hypothesis }): ReactNode {
  const [t, phrase] = [useT(), usePhrase()];
  const { cause, reproduction, status, note, is_escalated } = hypothesis;
  return (
    <li>
      <Badge icon={Lightbulb} tone={HYPOTHESES[status]}>
        {t(`hypothesis.${status}`)}
      </Badge>
      <div>
        <Words text={cause} />
        <p className={css.aside}>
          <code>{reproduction}</code>
          {is_escalated && ` · ${t('escalated')}`}
        </p>
        <Words dim text={phrase(note)} />
      </div>
    </li>
  );
}
