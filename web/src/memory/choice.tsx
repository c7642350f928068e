// Which project a page is about: the one in its address, or else the last one chosen.

import { Compass, FolderGit2, type LucideIcon, MessageSquare } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { navigate } from '../app/address';
import { openWorkspaces, workspaceOf } from '../app/places';
import { baseName } from '../i18n/format';
import type { Overview } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { records } from '../state/records';
import { Button } from '../ui/Button';
import { Picker } from '../ui/Menu';
import { Empty, Loaded } from '../ui/States';
import { newWorkspace } from '../workspaces/actions';
import { amend, type Place, useAddress } from './address';
import css from './Memory.module.css';
import { useT } from './messages';

export interface Choice extends Place {
  label: string;
  /** The person's own checkout, where `folder` may be a workspace's worktree of it. */
  repo: string;
}

export const keyOf = ({ of, project }: Place): string => `${of}/${project}`;
const lastChosen = records<string>('memory-place', 1, '');

/** A chat's `project` is empty, since only git can name it. Of a folder's chats, `wanted` or the latest stands for it. */
function choicesOf(overview: Overview, wanted: string, further: string[]): Choice[] {
  const projects = openWorkspaces(overview).flatMap(({ id, name, projects }) =>
    projects.map((project) => ({
      of: id,
      project: project.name,
      folder: project.path,
      repo: project.repo,
      // The project comes first, since a narrow button cuts off the end.
      label: project.name === name ? name : `${project.name} · ${name}`,
    })),
  );
  const chats = new Map<string, Choice>();
  for (const { id, folder, workspace, archived } of overview.chats) {
    if (!workspace && (id === wanted || (!archived && !chats.has(folder))))
      chats.set(folder, { of: id, project: '', folder, repo: folder, label: baseName(folder) });
  }
  for (const folder of further) {
    const isKnown = chats.has(folder) || projects.some(({ repo }) => repo === folder);
    if (!isKnown || folder === wanted)
      chats.set(folder, { of: folder, project: '', folder, repo: folder, label: baseName(folder) });
  }
  return [...projects, ...chats.values()];
}

interface ProjectChoice {
  chosen: Choice | undefined;
  choices: Choice[];
  picker: ReactNode;
  /** What stands in for the page while none is chosen. `text` says what a project would be for. */
  lack: (icon: LucideIcon, text: string) => ReactNode;
}

/** `further` are folders to offer besides, each of which stands in the address as its path. */
export function useProjectChoice(addressOf: (next: Choice) => string, further: string[] = []): ProjectChoice {
  const [t, overview, { get }] = [useT(), useOverview(), useAddress()];
  const wanted = workspaceOf(overview.data, get('in'))?.id ?? get('in');
  const choices = overview.data ? choicesOf(overview.data, wanted, further) : [];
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

  const picker = choices.length > 0 && (
    <div className={css.place}>
      <Picker
        small
        label={t('project')}
        value={chosen ? keyOf(chosen) : t('choose')}
        options={choices.map((it) => ({
          value: keyOf(it),
          label: it.label,
          icon: it.project || it.of === it.folder ? FolderGit2 : MessageSquare,
          detail: it.project ? undefined : it.folder,
        }))}
        onChange={(key) => {
          const next = choices.find((it) => keyOf(it) === key);
          if (next) navigate(addressOf(next));
        }}
      />
    </div>
  );
  const open = (
    <Button needs="full" look="primary" onClick={() => void newWorkspace('none', { stay: true })}>
      {t('openFolder')}
    </Button>
  );
  const lack = (icon: LucideIcon, text: string) => (
    <Loaded from={overview}>
      {() =>
        choices.length > 0 ? (
          <Empty icon={Compass} title={t('placeGone')}>
            {t('placeGoneText')}
          </Empty>
        ) : (
          <Empty icon={icon} title={t('noPlace')} action={open}>
            {text}
          </Empty>
        )
      }
    </Loaded>
  );
  return { chosen, choices, picker, lack };
}
