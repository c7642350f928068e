// The agent and model of a stage, a lane or a hook. They show what it inherits until it has its own.

import type { ReactNode } from 'react';
import { AgentPicker, ModelPicker } from '../chat/pickers';
import type { Worker } from '../protocol/generated';
import css from './Stages.module.css';
import { resolved } from './tailoring';

interface Props {
  inherited: Worker;
  own: Worker | undefined;
  onChange: (own: Worker) => void;
}

export function WorkerPickers({ inherited, own, onChange }: Props): ReactNode {
  const { agent, model } = resolved(inherited, own);
  return (
    <span className={css.worker}>
      <AgentPicker
        small
        look="quiet"
        offersDefault={!!own?.agent}
        value={agent ?? ''}
        onChange={(next) => onChange({ agent: next || null, model: null })}
      />
      <ModelPicker
        small
        look="quiet"
        agent={agent}
        value={model ?? ''}
        // An empty model sets aside the one that it would inherit.
        onChange={(model) => onChange({ agent: own?.agent ?? null, model })}
      />
    </span>
  );
}
