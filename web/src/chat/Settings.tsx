// The line under the composer: who answers the next message and how, and how full the context is.

import { Network } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFormat } from '../i18n/format';
import type { ContextFill } from '../protocol/generated';
import { Button, Tip } from '../ui/Button';
import { Gauge } from '../ui/Status';
import css from './Composer.module.css';
import type { Picks } from './drafts';
import { useT } from './messages';
import { AgentPicker, EffortPicker, ModelPicker, TierPicker } from './pickers';

interface Props {
  picks: Picks;
  onChange: (change: Partial<Picks>) => void;
  context?: ContextFill | null;
}

const LOOK = { look: 'quiet', small: true } as const;

export function Settings({ picks, onChange, context }: Props): ReactNode {
  const t = useT();
  const { agent, model, effort, tier, orchestrate } = picks;
  return (
    <div className={css.settings}>
      <div className={css.pickers}>
        <AgentPicker
          {...LOOK}
          offersAuto
          value={agent}
          onChange={(next) => next !== agent && onChange({ agent: next, model: '', effort: '' })}
        />
        <ModelPicker
          {...LOOK}
          agent={agent}
          value={model}
          onChange={(next) => next !== model && onChange({ model: next, effort: '' })}
        />
        <EffortPicker
          {...LOOK}
          agent={agent}
          model={model}
          value={effort}
          onChange={(effort) => onChange({ effort })}
        />
        <span className={css.tier} data-tier={tier}>
          <TierPicker {...LOOK} value={tier} onChange={(tier) => onChange({ tier })} />
        </span>
        <Tip text={t('aboutOrchestrate')}>
          <Button
            {...LOOK}
            icon={Network}
            role="switch"
            aria-label={t('orchestrate')}
            aria-checked={orchestrate}
            onClick={() => onChange({ orchestrate: !orchestrate })}
          >
            {t('orchestrate')}
          </Button>
        </Tip>
      </div>
      {context && context.used > 0 && <ContextMeter {...context} />}
    </div>
  );
}

function ContextMeter({ used, window }: ContextFill): ReactNode {
  const [t, format] = [useT(), useFormat()];
  const counts = { used: format.count(used), window: format.count(window ?? 0) };
  const percent = window ? (100 * used) / window : null;
  return (
    <Tip text={t(window ? 'contextOf' : 'contextUsed', counts)}>
      <span className={css.context} tabIndex={0}>
        {percent !== null && <Gauge percent={percent} label={t('context')} />}
        <span className="figures">{percent === null ? counts.used : `${Math.round(percent)}%`}</span>
      </span>
    </Tip>
  );
}
