// The skills, commands and rules on disk; and the way to the market.

import { Bot, Sparkles } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../../i18n/common';
import type { AssetView } from '../../protocol/generated';
import { useAgentName, useAgents, useCall } from '../../protocol/queries';
import { Button, CopyButton } from '../../ui/Button';
import { SearchField, Segments } from '../../ui/Field';
import { Picker } from '../../ui/Menu';
import { Card, Section } from '../../ui/Page';
import { Empty, Loaded } from '../../ui/States';
import { Badge } from '../../ui/Status';
import { isKnown, type Place, usePlace } from '../choices';
import { Line, matches, Rows, Toolbar } from '../parts';
import css from '../Settings.module.css';
import { Market } from './Market';
import { useT } from './messages';

const NAMED_READERS = 4;

export function Skills(): ReactNode {
  const t = useT();
  const place = usePlace('skills');
  const [view, setView] = useState<'onDisk' | 'market'>('onDisk');
  const options = (['onDisk', 'market'] as const).map((value) => ({ value, label: t(value) }));
  return (
    <div className={css.stack}>
      <Toolbar>
        <Segments label={t('view')} value={view} options={options} onChange={setView} />
        <span className="spacer" />
        {place.picker}
      </Toolbar>
      {view === 'market' ? (
        <Market place={place} />
      ) : (
        <Assets place={place} browse={() => setView('market')} />
      )}
    </div>
  );
}

function Assets({ place, browse }: { place: Place; browse: () => void }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [agent, setAgent] = useState('');
  const [query, setQuery] = useState('');
  const assets = useCall('asset/list', place.at);
  const readers = (useAgents().data ?? []).filter(isKnown).map((it) => ({ value: it.id, label: it.name }));
  const lists = (all: AssetView[]) => {
    const found = all.filter(
      (it) => (!agent || it.agents.includes(agent)) && matches(query, it.name, it.description),
    );
    if (found.length === 0) {
      const action = all.length === 0 && <Button onClick={browse}>{t('browse')}</Button>;
      return (
        <Card>
          <Empty icon={Sparkles} title={all.length > 0 ? common('noMatch') : t('noAssets')} action={action} />
        </Card>
      );
    }
    return (['skill', 'command', 'rule'] as const).map((kind) => {
      const items = found.filter((it) => it.kind === kind);
      return (
        items.length > 0 && (
          <Section key={kind} title={t(`kind.${kind}`)} count={items.length}>
            <Rows items={items} empty={null}>
              {(it) => <Asset key={`${it.name} ${it.path}`} asset={it} />}
            </Rows>
          </Section>
        )
      );
    });
  };
  return (
    <>
      <Toolbar>
        <SearchField label={t('filter')} value={query} onChange={setQuery} />
        <Picker
          label={common('agent')}
          icon={Bot}
          value={agent}
          options={[{ value: '', label: t('allAgents') }, ...readers]}
          onChange={setAgent}
        />
      </Toolbar>
      <Loaded from={assets}>{lists}</Loaded>
    </>
  );
}

function Asset({
  asset: { kind, name, description, scope, path, agents, problem },
}: {
  asset: AssetView;
}): ReactNode {
  const t = useT();
  const names = agents.map(useAgentName());
  const first = names.slice(0, NAMED_READERS).join(', ');
  const count = names.length - NAMED_READERS;
  const text = (
    <>
      <p className={css.clamp}>{description}</p>
      <p title={names.join(', ')}>
        {t('readBy', { agents: count > 0 ? t('andMore', { agents: first, count }) : first })}
      </p>
      <code>{path}</code>
    </>
  );
  return (
    <Line
      title={kind === 'rule' ? name : `/${name}`}
      marks={scope === 'project' && <Badge>{t('project')}</Badge>}
      text={text}
      below={problem && <p className={css.refusal}>{problem}</p>}
    >
      <CopyButton text={path} />
    </Line>
  );
}
