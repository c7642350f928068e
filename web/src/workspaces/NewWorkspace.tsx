// The dialogs that make a workspace, and that add projects to one.

import { FolderGit2, FolderOpen, GitBranch, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from '../app/address';
import { addressOf } from '../app/places';
import { baseName } from '../i18n/format';
import { call, newCommand, startingFolder } from '../protocol/client';
import type { Isolation, WorkspaceView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { records } from '../state/records';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Field, Input, Segments } from '../ui/Field';
import { Failure } from '../ui/States';
import { FolderPicker, inside, parentOf, useBrowsing } from './FolderPicker';
import { HookChoice } from './HookChoice';
import { useT } from './messages';
import { withTrust } from './trust';
import css from './workspaces.module.css';

/** The picker opens where the last repository was found. */
const lastFolder = records<string | null>('picker', 1, null);

/** The list of hooks can push a failure out of view. */
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

function useChoice() {
  const [text, onText] = useState(
    () => lastFolder.get('parent') ?? parentOf(startingFolder() ?? inside('~')),
  );
  const [ticked, onChoose] = useState<string[]>([]);
  const browsing = useBrowsing(text);
  // A repository whose path is typed needs no tick.
  const repos = ticked.length === 0 && browsing.named?.is_repo ? [browsing.named.path] : ticked;
  return { picker: { text, onText, browsing }, ticks: { chosen: repos, onChoose }, repos };
}

export function NewWorkspace({
  first,
  stay,
  close,
}: {
  first: Isolation;
  stay: boolean;
  close: () => void;
}): ReactNode {
  const t = useT();
  const [isolation, setIsolation] = useState(first);
  const [name, setName] = useState('');
  const [hooks, setHooks] = useState<string[]>([]);
  const { picker, ticks, repos } = useChoice();
  const { named } = picker.browsing;
  const folders = isolation === 'worktree' ? repos : named ? [named.path] : [];
  const create = useAction(
    async () => {
      const made = await withTrust(folders, () =>
        call('workspace/create', {
          command: newCommand(),
          isolation,
          folders,
          name: name.trim() || null,
          hooks,
        }),
      );
      if (!made) return;
      lastFolder.set('parent', parentOf(folders[0] ?? ''));
      close();
      if (!stay) navigate(addressOf(made.id));
    },
    { inline: true },
  );

  const label = isolation === 'worktree' ? t('create') : t('open', { name: baseName(named?.path ?? '') });
  const submit = (
    <Button type="submit" look="primary" busy={create.isPending} disabled={folders.length === 0}>
      <span className="truncate">{label}</span>
    </Button>
  );
  const kinds = [
    { value: 'worktree', label: t('kind.worktree'), icon: GitBranch },
    { value: 'none', label: t('kind.none'), icon: FolderOpen },
  ] as const;
  return (
    <Dialog wide title={t('newWorkspace')} onClose={close} onSubmit={create.mutate} actions={submit}>
      <div className={css.kind}>
        <Segments label={t('kind')} value={isolation} options={[...kinds]} onChange={setIsolation} />
        <p className="dim">{t(`about.${isolation}`)}</p>
      </div>
      <FolderPicker {...picker} {...(isolation === 'worktree' && ticks)} />
      {isolation === 'worktree' && (
        <Chosen {...ticks} isBarren={!!named && !picker.browsing.entries.some((it) => it.is_repo)} />
      )}
      <Field label={t('name')}>
        <Input
          value={name}
          placeholder={folders.map(baseName).join(' + ')}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <HookChoice chosen={hooks} onChoose={setHooks} />
      {create.error && (
        <div ref={reveal}>
          <Failure error={create.error} />
        </div>
      )}
    </Dialog>
  );
}

export function AddProject({ workspace, close }: { workspace: WorkspaceView; close: () => void }): ReactNode {
  const t = useT();
  const { picker, ticks, repos } = useChoice();
  const add = useAction(
    async () => {
      for (const [index, folder] of repos.entries()) {
        const act = () =>
          call('workspace/control', {
            command: newCommand(),
            workspace: workspace.id,
            action: { type: 'add-project', folder },
          });
        if (!(await withTrust([folder], act))) return;
        ticks.onChoose(repos.slice(index + 1));
      }
      close();
    },
    { inline: true },
  );
  const submit = (
    <Button type="submit" look="primary" busy={add.isPending} disabled={repos.length === 0}>
      {t('add')}
    </Button>
  );
  return (
    <Dialog
      wide
      title={t('addTo', { name: workspace.name })}
      onClose={close}
      onSubmit={add.mutate}
      actions={submit}
    >
      <FolderPicker {...picker} {...ticks} />
      <Chosen {...ticks} />
      {add.error && <Failure error={add.error} />}
    </Dialog>
  );
}

function Chosen({
  chosen,
  onChoose,
  isBarren,
}: {
  isBarren?: boolean;
  chosen: string[];
  onChoose: (chosen: string[]) => void;
}): ReactNode {
  const t = useT();
  return (
    <div className={css.chosen} role="group" aria-label={t('chosen')}>
      {chosen.length === 0 && <span className="dim">{t(isBarren ? 'noRepo' : 'chooseRepos')}</span>}
      {chosen.map((path) => (
        <Button
          key={path}
          small
          icon={FolderGit2}
          title={path}
          aria-label={t('drop', { name: baseName(path) })}
          onClick={() => onChoose(chosen.filter((it) => it !== path))}
        >
          {baseName(path)}
          <X className="dim" />
        </Button>
      ))}
    </div>
  );
}
