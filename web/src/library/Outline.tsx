// The steps of a workflow that has no stages, to read beside its text.

import { Bot, Cog, Hand, Layers, ListChecks, SquareTerminal, Timer, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty } from '../ui/States';
import { Badge } from '../ui/Status';
import css from './Editor.module.css';
import { useT } from './messages';
import { isKeys, itemsOf, textOf } from './model';

const KINDS = Object.entries({
  agent: Bot,
  run: SquareTerminal,
  check: ListChecks,
  action: Cog,
  gate: Hand,
  wait: Timer,
  call: Workflow,
  steps: Layers,
});
const MARKS = ['for_each', 'repeat', 'parallel', 'if'];

export function Outline({ steps }: { steps: unknown }): ReactNode {
  const t = useT();
  return (
    <section className={css.pipeline} aria-label={t('outline')} tabIndex={0}>
      <p className={css.aside}>{t('outlineAbout')}</p>
      {itemsOf(steps).length === 0 ? (
        <Empty small title={t('noSteps')} />
      ) : (
        <Steps steps={steps} within={[]} />
      )}
    </section>
  );
}

function Steps({ steps, within }: { steps: unknown; within: unknown[] }): ReactNode {
  // An alias can make a group hold itself.
  if (within.includes(steps)) return null;
  const rows = itemsOf(steps)
    .filter(isKeys)
    .map((step, index) => {
      const [kind = '', Icon = Cog] = KINDS.find(([key]) => key in step) ?? [];
      const what = step[kind];
      return (
        <li key={index}>
          <div>
            <Icon className="dim" role="img" aria-label={kind || 'step'} />
            <strong>{textOf(step.id)}</strong>
            <span className="truncate dim">
              {textOf(isKeys(what) ? (what.prompt ?? what.message) : what)}
            </span>
            {MARKS.filter((key) => key in step).map((key) => (
              <Badge key={key}>{key}</Badge>
            ))}
          </div>
          {kind === 'steps' && <Steps steps={what} within={[...within, steps]} />}
        </li>
      );
    });
  return <ol className={css.steps}>{rows}</ol>;
}
