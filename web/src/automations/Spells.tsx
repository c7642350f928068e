// The spells that can be cast in a project, each with what it may touch.

import { CalendarClock, CalendarPlus, FileCode, Search, WandSparkles } from 'lucide-react';
import { lazy, type ReactNode, useRef, useState } from 'react';
import { useCommands } from '../app/commands';
import { visible } from '../code/text';
import { usePhrase } from '../gates/phrases';
import { useCommon } from '../i18n/common';
import { useT as useLaunchT } from '../launch/messages';
import { Reach } from '../launch/Permissions';
import type { SpellView } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import { Aside, Line, matches, Rows, Toolbar } from '../settings/parts';
import { Button, IconButton } from '../ui/Button';
import { show } from '../ui/Dialog';
import { SearchField } from '../ui/Field';
import { Sheet } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Badge } from '../ui/Status';
import { Cast } from './Cast';
import { useT } from './messages';
import { Trouble } from './parts';
import { SPELL } from './work';

const Converted = lazy(() => import('./Converted').then((it) => ({ default: it.Converted })));

interface Props {
  folder: string;
  onSchedule: (workflow: string) => void;
}

export function Spells({ folder, onSchedule }: Props): ReactNode {
  const [t, common, phrase] = [useT(), useCommon(), usePhrase()];
  const [[query, setQuery], field] = [useState(''), useRef<HTMLInputElement>(null)];
  const listed = useCall('spell/list', { folder }, { refetchOnWindowFocus: true });
  useCommands([{ label: t('findSpell'), icon: Search, keys: '/', run: () => field.current?.focus() }]);
  const fits = (it: SpellView) => matches(query, it.name, it.abbreviation, phrase(it.description ?? ''));
  return (
    <Sheet>
      <Toolbar>
        <SearchField ref={field} label={t('findSpell')} value={query} onChange={setQuery} />
      </Toolbar>
      <Loaded from={listed}>
        {(spells) => (
          <Rows items={spells.filter(fits)} empty={<Empty small title={common('noMatch')} />}>
            {(it) => <Spell key={it.path ?? it.name} spell={it} folder={folder} onSchedule={onSchedule} />}
          </Rows>
        )}
      </Loaded>
      <Aside>{t('spellsText')}</Aside>
    </Sheet>
  );
}

function Spell({ spell, folder, onSchedule }: Props & { spell: SpellView }): ReactNode {
  const [t, launch, phrase] = [useT(), useLaunchT(), usePhrase()];
  const { abbreviation, description, source, path, overrides, scheduled, permissions, problem } = spell;
  const name = visible(spell.name);
  const marks = (
    <>
      {abbreviation && <span className="dim mono">{visible(abbreviation)}</span>}
      <Badge title={path ?? undefined}>{launch(`source.${source}`)}</Badge>
      {overrides && <Badge tone="accent">{t('overrides')}</Badge>}
      {scheduled && <Badge icon={CalendarClock}>{t('hasSchedule')}</Badge>}
    </>
  );
  const below = problem ? <Trouble tone="bad" cause={problem} /> : <Reach steps={permissions} />;
  return (
    <Line title={name} marks={marks} text={description && phrase(description.trim())} below={below}>
      <Button
        needs="full"
        small
        icon={WandSparkles}
        disabled={!!problem}
        onClick={() => void show((close) => <Cast spell={spell} folder={folder} close={close} />)}
        data-stop
      >
        {t('cast')}…
      </Button>
      <IconButton
        needs="full"
        small
        icon={CalendarPlus}
        label={t('scheduleIt', { name })}
        disabled={!!problem}
        onClick={() => onSchedule(SPELL + spell.name)}
      />
      <IconButton
        needs="full"
        small
        icon={FileCode}
        label={t('asWorkflow', { name })}
        disabled={!!problem}
        onClick={() => void show((close) => <Converted name={spell.name} folder={folder} close={close} />)}
      />
    </Line>
  );
}
