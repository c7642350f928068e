// The Project page: its set-up for the person's own terminal, its routing, its audit, and the doctor.

import { FolderGit2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { navigate } from '../app/address';
import { useCommands } from '../app/commands';
import { useCommon } from '../i18n/common';
import { addressIn, type Place } from '../memory/address';
import { useProjectChoice } from '../memory/choice';
import { useOutside } from '../outside/queries';
import { startingFolder } from '../protocol/client';
import { useOverview } from '../protocol/watches';
import { Routing } from '../routing/Routing';
import { Page, Sheet } from '../ui/Page';
import { Loading } from '../ui/States';
import { Audit } from './Audit';
import { Doctor } from './Doctor';
import { useT } from './messages';
import { SetUp } from './SetUp';

const TABS = [
  ['', 'setUp'],
  ['routing', 'routing'],
  ['audit', 'audit'],
  ['doctor', 'doctor'],
] as const;

export function ProjectPage({ tab = '' }: { tab?: string }): ReactNode {
  const [t, common, overview] = [useT(), useCommon(), useOverview()];
  const addressOf = (place: Place | undefined, tab: string) =>
    addressIn(place ?? { of: '', project: '' }, tab, {}, '/project');
  // Someone who stays in their terminal may have no workspace.
  const outside = useOutside();
  const further = [startingFolder() ?? [], ...(outside.data ?? []).map(({ folder }) => folder)].flat();
  const { chosen, picker, lack } = useProjectChoice((next) => addressOf(next, tab), further);
  const tabs = TABS.map(([id, name]) => ({ label: t(name), href: addressOf(chosen, id) }));
  useCommands(
    tabs.map(({ label, href }, index) => ({
      label: t('showTab', { tab: label }),
      keys: `g ${index + 1}`,
      run: () => navigate(href),
    })),
  );
  if (!TABS.some(([id]) => id === tab)) return <Redirect to="/project" replace />;
  // The person's terminal is in their own checkout, and not in a workspace's worktree of it.
  const folder = chosen?.repo;
  const content =
    tab === 'doctor'
      ? overview.data && <Doctor folder={folder ?? null} />
      : folder &&
        (tab === 'routing' ? (
          <Routing folder={folder} />
        ) : tab === 'audit' ? (
          <Audit folder={folder} setUp={addressOf(chosen, '')} />
        ) : (
          <SetUp folder={folder} />
        ));
  return (
    <Page title={common('project')} tabs={tabs} actions={picker}>
      {!chosen && outside.isPending ? (
        <Loading />
      ) : content ? (
        <Sheet key={`${tab} ${folder}`}>{content}</Sheet>
      ) : (
        lack(FolderGit2, t('noProjectText'))
      )}
    </Page>
  );
}
