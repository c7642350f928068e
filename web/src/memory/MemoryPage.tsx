// The Memory page: for one project, its code, its learnings, what was noticed, and how its index is doing.

import { Brain, Compass, FolderGit2, MessageSquare } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Redirect } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { useCommands } from '../app/commands';
import { openWorkspaces, workspaceOf } from '../app/places';
import { baseName } from '../i18n/format';
import type { Overview } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { records } from '../state/records';
import { Button } from '../ui/Button';
import { Picker } from '../ui/Menu';
import { Page } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { newWorkspace } from '../workspaces/actions';
import { addressIn, amend, type Place, useAddress } from './address';
import { CodeSearch } from './CodeSearch';
import { Health } from './Health';
import { Learnings } from './Learnings';
import css from './Memory.module.css';
import { useT } from './messages';
import { Noticed } from './Noticed';
import { useStats } from './queries';

const TABS = [
  ['', 'code', CodeSearch],
  ['learnings', 'learnings', Learnings],
  ['noticed', 'noticed', Noticed],
  ['health', 'health', Health],
] as const;

interface Choice extends Place {
  label: string;
}

const keyOf = ({ of, project }: Place) => `${of}/${project}`;
const lastChosen = records<string>('memory-place', 1, '');

/** A chat's `project` is empty, since only git can name it. Of a folder's chats, `wanted` or the latest stands for it. */
function choicesOf(overview: Overview, wanted: string): Choice[] {
  const projects = openWorkspaces(overview).flatMap(({ id, name, projects }) =>
    projects.map((project) => ({
      of: id,
      project: project.name,
      folder: project.path,
      // The project comes first, since a narrow button cuts off the end.
      label: project.name === name ? name : `${project.name} · ${name}`,
    })),
  );
  const chats = new Map<string, Choice>();
  for (const { id, folder, workspace, archived } of overview.chats) {
    if (!workspace && (id === wanted || (!archived && !chats.has(folder))))
      chats.set(folder, { of: id, project: '', folder, label: baseName(folder) });
  }
  return [...projects, ...chats.values()];
}

export function MemoryPage({ tab = '' }: { tab?: string }): ReactNode {
  const [t, overview, { get }] = [useT(), useOverview(), useAddress()];
  const wanted = workspaceOf(overview.data, get('in'))?.id ?? get('in');
  const choices = overview.data ? choicesOf(overview.data, wanted) : [];
  const fitting = choices.filter(
    ({ of, project }) => !wanted || (of === wanted && [project, ''].includes(get('project'))),
  );
  const chosen = fitting.find((it) => keyOf(it) === lastChosen.get('all')) ?? fitting[0];
  const { of, project } = chosen ?? {};
  useEffect(() => {
    if (of === undefined || project === undefined) return;
    lastChosen.set('all', `${of}/${project}`);
  }, [of, project]);
  const isNamed = get('in') === of && get('project') === project;
  useEffect(() => {
    if (of && !isNamed) amend({ in: of, project: project ?? '' });
  }, [of, project, isNamed]);

  if (!TABS.some(([id]) => id === tab)) return <Redirect to="/memory" replace />;
  const picker = choices.length > 0 && (
    <div className={css.place}>
      <Picker
        small
        label={t('project')}
        value={chosen ? keyOf(chosen) : t('choose')}
        options={choices.map((it) => ({
          value: keyOf(it),
          label: it.label,
          icon: it.project ? FolderGit2 : MessageSquare,
          detail: it.project ? undefined : it.folder,
        }))}
        onChange={(key) => {
          const next = choices.find((it) => keyOf(it) === key);
          if (next) navigate(addressIn(next, tab, { q: get('q') }));
        }}
      />
    </div>
  );
  if (chosen) return <Chosen choice={chosen} tab={tab} picker={picker} />;
  const open = (
    <Button look="primary" onClick={() => void newWorkspace('none')}>
      {t('openFolder')}
    </Button>
  );
  return (
    <Page title={t('memory')} actions={picker}>
      <Loaded from={overview}>
        {() =>
          choices.length > 0 ? (
            <Empty icon={Compass} title={t('placeGone')}>
              {t('placeGoneText')}
            </Empty>
          ) : (
            <Empty icon={Brain} title={t('noPlace')} action={open}>
              {t('noPlaceText')}
            </Empty>
          )
        }
      </Loaded>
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
