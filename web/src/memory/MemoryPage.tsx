// The Memory page: for one project, its code, its learnings, what was noticed, and how its index is doing.

import { Brain } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { navigate } from '../app/address';
import { useCommands } from '../app/commands';
import { Page } from '../ui/Page';
import { addressIn, type Place, useAddress } from './address';
import { keyOf, useProjectChoice } from './choice';
import { CodeSearch } from './CodeSearch';
import { Health } from './Health';
import { Learnings } from './Learnings';
import { useT } from './messages';
import { Noticed } from './Noticed';
import { useStats } from './queries';

const TABS = [
  ['', 'code', CodeSearch],
  ['learnings', 'learnings', Learnings],
  ['noticed', 'noticed', Noticed],
  ['health', 'health', Health],
] as const;

export function MemoryPage({ tab = '' }: { tab?: string }): ReactNode {
  const [t, { get }] = [useT(), useAddress()];
  const { chosen, picker, lack } = useProjectChoice((next) => addressIn(next, tab, { q: get('q') }));
  if (!TABS.some(([id]) => id === tab)) return <Redirect to="/memory" replace />;
  if (chosen) return <Chosen choice={chosen} tab={tab} picker={picker} />;
  return (
    <Page title={t('memory')} actions={picker}>
      {lack(Brain, t('noPlaceText'))}
    </Page>
  );
}

function Chosen({ choice, tab, picker }: { choice: Place; tab: string; picker: ReactNode }): ReactNode {
  const t = useT();
  const stats = useStats(choice.folder).data;
  const counts: Record<string, number | undefined> = { learnings: stats?.total, noticed: stats?.noticed };
  const tabs = TABS.map(([id, name]) => ({ label: t(name), href: addressIn(choice, id), count: counts[id] }));
  useCommands(
    tabs.map(({ label, href }, index) => ({
      label: t('showTab', { tab: label }),
      keys: `g ${index + 1}`,
      run: () => navigate(href),
    })),
  );
  const Tab = TABS.find(([id]) => id === tab)?.[2] ?? CodeSearch;
  return (
    <Page title={t('memory')} tabs={tabs} actions={picker}>
      <Tab key={keyOf(choice)} place={choice} />
    </Page>
  );
}
