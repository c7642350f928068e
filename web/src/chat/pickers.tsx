// The pickers of who answers, and with what rights. An empty value stands for the default.

import type { UseQueryResult } from '@tanstack/react-query';
import { Bot, Eye, Gauge, type LucideIcon, PencilLine, RefreshCw, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommon } from '../i18n/common';
import type { Models, Tier } from '../protocol/generated';
import { useAgents, useCall } from '../protocol/queries';
import { MenuItem, MenuRule, type Option, Picker } from '../ui/Menu';
import css from './pickers.module.css';
import { useT } from './messages';

interface Props<T = string> {
  value: T;
  onChange: (value: T) => void;
  look?: 'plain' | 'quiet';
  small?: boolean;
  disabled?: boolean;
}

/** As an agent, it has routing choose one. */
export const AUTO = 'auto';

const TIERS: [Tier, LucideIcon][] = [
  ['read-only', Eye],
  ['workspace-write', PencilLine],
  ['full-access', ShieldOff],
];

/** With no agent, those of the default one, which the answer names. Asking may start the agent's program. */
export function useModels(agent: string | null): UseQueryResult<Models> {
  return useCall('model/list', { agent: agent || null, refresh: false }, { staleTime: 300_000 });
}

function Progress({ of, problem }: { of: UseQueryResult; problem?: string }): ReactNode {
  const common = useCommon();
  const cause = of.error?.message ?? problem;
  if (!cause && !of.isPending) return null;
  return (
    <>
      <MenuRule />
      <MenuItem disabled>{cause ?? common('loading')}</MenuItem>
      {cause && (
        <MenuItem icon={RefreshCw} onSelect={() => void of.refetch()}>
          {common('retry')}
        </MenuItem>
      )}
    </>
  );
}

/** `offersDefault` keeps the default among the choices once another has been picked. */
export function AgentPicker({
  offersDefault,
  offersAuto,
  ...rest
}: Props & { offersDefault?: boolean; offersAuto?: boolean }): ReactNode {
  const [t, common, agents] = [useT(), useCommon(), useAgents()];
  const options = (agents.data ?? [])
    .filter(({ id, installed }) => installed || id === rest.value)
    .map(({ id, name, installed, signed_in }): Option<string> => ({
      value: id,
      label: name,
      detail: installed ? (signed_in === false ? t('notSignedIn') : undefined) : t('notInstalled'),
      disabled: !installed,
    }));
  const absent = (agents.data ?? []).filter(({ installed }) => !installed).map(({ name }) => name);
  if ((offersAuto && options.length > 0) || rest.value === AUTO)
    options.push({ value: AUTO, label: t('auto'), detail: t('aboutAuto') });
  if (offersDefault || !rest.value) options.unshift({ value: '', label: t('defaultAgent') });
  return (
    <Picker label={common('agent')} icon={Bot} options={options} {...rest}>
      {absent.length > 0 && (
        <>
          <MenuRule />
          <MenuItem disabled>
            <small className={css.absent}>{t('absent', { names: absent.join(t('comma')) })}</small>
          </MenuItem>
        </>
      )}
      <Progress of={agents} />
    </Picker>
  );
}

export function ModelPicker({ agent, ...rest }: Props & { agent: string | null }): ReactNode {
  const [t, common, list] = [useT(), useCommon(), useModels(agent)];
  if (agent === AUTO && !rest.value) return null;
  const models = list.data?.models ?? [];
  const options: Option<string>[] = [
    { value: '', label: t('defaultModel'), detail: models.find((model) => model.is_default)?.name },
    ...models
      .filter(({ id }) => id !== 'default' || id === rest.value)
      .map(({ id, name, description }) => ({ value: id, label: name, detail: description ?? undefined })),
  ];
  return (
    <Picker label={common('model')} options={options} {...rest}>
      <Progress of={list} problem={list.data?.fault?.message} />
    </Picker>
  );
}

/** It shows only for a model that has efforts. */
export function EffortPicker({
  agent,
  model,
  ...rest
}: Props & { agent: string | null; model: string }): ReactNode {
  const t = useT();
  const models = useModels(agent).data?.models;
  const efforts = models?.find((it) => (model ? it.id === model : it.is_default))?.efforts ?? [];
  if (efforts.length === 0 && !rest.value) return null;
  const known = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
  const options = efforts.map((value) => {
    const word = known.find((it) => it === value);
    return { value, label: word ? t(`effort.${word}`) : value };
  });
  return (
    <Picker
      label={t('effort')}
      icon={Gauge}
      options={[{ value: '', label: t('defaultEffort') }, ...options]}
      {...rest}
    />
  );
}

export function TierPicker(props: Props<Tier>): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const options = TIERS.map(([value, icon]) => ({
    value,
    icon,
    label: common(`tier.${value}`),
    detail: t(`about.${value}`),
  }));
  return <Picker label={common('tier')} options={options} {...props} />;
}
