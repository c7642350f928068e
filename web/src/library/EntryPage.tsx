// One file of a library, as forms or as YAML. Both change one text, which is kept in this browser until it is saved.

import { keepPreviousData } from '@tanstack/react-query';
import { Code, Copy, Lock, Play, Save, SlidersHorizontal, TriangleAlert } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { useCommands } from '../app/commands';
import { limit, may } from '../hosts/here';
import { useCommon } from '../i18n/common';
import type { LibraryFile, LibraryProblem, WorkspaceView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { useAction, useCall } from '../protocol/queries';
import { plain } from '../settings/document';
import { Button } from '../ui/Button';
import { Segments } from '../ui/Field';
import { Menu } from '../ui/Menu';
import { Page, Sheet } from '../ui/Page';
import { Empty, Failure, Loaded } from '../ui/States';
import { Badge, Note } from '../ui/Status';
import { showError, toast } from '../ui/toast';
import { CommandItems } from '../workspaces/menus';
import { duplicate, entryCommands, run } from './actions';
import { type Editing, EditingContext } from './editing';
import css from './Editor.module.css';
import { drafts, identify, type Key, useEntries, useFile, write } from './files';
import { HookForm, StageForm } from './forms';
import { useT } from './messages';
import { flowOf } from './model';
import { Outline } from './Outline';
import { WorkflowEditor } from './WorkflowEditor';
import { Problems, YamlPane } from './YamlPane';

const PAUSE_MS = 250;

interface Props {
  at: Key;
  workspace?: WorkspaceView;
}

export function EntryPage({ at, workspace }: Props): ReactNode {
  const t = useT();
  const [file, entries] = [useFile(at), useEntries(workspace)];
  const [draft] = drafts.useRecord(identify(at));
  const isGone = file.error instanceof CallError && file.error.reason === 'not-found';
  const stored = isGone ? undefined : file.data;
  if (entries.data && (stored || (isGone && draft)))
    return <Editor at={at} workspace={workspace} entries={entries.data} file={stored} />;
  return (
    <Page title={at.name} crumbs={[{ label: t(`all.${at.kind}`), href: `/library/${at.kind}s` }]}>
      <Loaded from={entries.data ? file : { ...entries, data: undefined }}>{() => null}</Loaded>
    </Page>
  );
}

/** Waits for a pause in the typing. */
function useProblems(at: Key, text: string): { problems: LibraryProblem[]; error: Error | null } {
  const [settled, settle] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => settle(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  const { data = [], error } = useCall(
    'library/check',
    { ...at, text: settled },
    { enabled: at.source !== 'built-in', placeholderData: keepPreviousData, gcTime: 0 },
  );
  return { problems: data, error };
}

/** `file` is absent once it has been deleted under a draft. */
function Editor({
  at,
  workspace,
  entries,
  file,
}: Props & Pick<Editing, 'entries'> & { file?: LibraryFile }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const id = identify(at);
  const [draft, setDraft] = drafts.useRecord(id);
  const [view, setView] = useState<'visual' | 'yaml'>('visual');
  const text = draft?.text ?? file?.text ?? '';
  const flow = useMemo(() => flowOf(text), [text]);
  const { problems, error: checkError } = useProblems(at, text);
  const entry = entries.find(
    ({ kind, source, name }) => kind === at.kind && source === at.source && name === at.name,
  );
  const readOnly = at.source === 'built-in' || !may('full');
  const isFlow = at.kind === 'workflow' || at.kind === 'template';
  const hasSteps =
    isFlow && (flow ? 'steps' in flow.keys && !('stages' in flow.keys) : /^steps:/m.test(plain(text)));

  const saving = useAction(
    async (digest: string | null) => {
      const saved = await write(at, text, digest);
      // What was typed meanwhile builds on what has just been saved.
      const latest = drafts.get(id);
      setDraft(latest && latest.text !== text ? { text: latest.text, digest: saved.digest } : null);
    },
    { inline: true },
  );
  const isDirty = !!draft && draft.text !== file?.text;
  const hasChanged = isDirty && draft.digest !== file?.digest && !saving.isPending;
  useEffect(() => {
    if (draft && !isDirty) setDraft(null);
  }, [draft, isDirty, setDraft]);
  const apply: Editing['apply'] = (change) => {
    const latest = drafts.get(id) ?? file;
    if (!latest || readOnly) return;
    try {
      setDraft({ text: change(latest.text), digest: latest.digest });
      if (saving.isError) saving.reset();
    } catch (error) {
      showError(error);
    }
  };
  const canSave = isDirty && !hasChanged;
  const save = (onSuccess?: () => void) =>
    canSave && !saving.isPending && saving.mutate(draft.digest, { onSuccess });
  const discard = () => {
    saving.reset();
    setDraft(null);
    toast(t('discarded'), { action: { label: common('undo'), onClick: () => setDraft(draft) } });
  };
  const start = () => (isDirty ? save(() => void run(at, workspace)) : void run(at, workspace));
  const commands = entry && at.kind !== 'template' ? entryCommands(entry, workspace, true) : [];
  useCommands([
    !readOnly && { label: common('save'), icon: Save, keys: '$mod+s', run: () => save() },
    at.kind === 'workflow' && {
      label: t('runNamed', { name: at.name }),
      icon: Play,
      needs: 'full',
      run: start,
    },
    ...commands,
  ]);

  const actions = may('full') && (
    <>
      {at.kind === 'workflow' && (
        <Button icon={Play} disabled={hasChanged || problems.length > 0} onClick={start}>
          {t(isDirty ? 'saveAndRun' : 'run')}
        </Button>
      )}
      {readOnly ? (
        <Button look="primary" icon={Copy} onClick={() => void duplicate(at, workspace)}>
          {t(at.kind === 'template' ? 'use' : 'duplicate')}
        </Button>
      ) : (
        <>
          <Button look="primary" busy={saving.isPending} disabled={!canSave} onClick={() => save()}>
            {common('save')}
          </Button>
          <Menu label={t('actionsOf', { name: at.name })}>
            <CommandItems commands={commands} />
          </Menu>
        </>
      )}
    </>
  );
  const views = [
    { value: 'visual', label: t('visual'), icon: SlidersHorizontal },
    { value: 'yaml', label: 'YAML', icon: Code },
  ] as const;
  const keep = (
    <Button small look="danger" onClick={() => saving.mutate(file?.digest ?? null)}>
      {t(file ? 'overwrite' : 'saveAgain')}
    </Button>
  );
  const showsYaml = hasSteps || view === 'yaml';
  const failure = checkError ?? (hasChanged && !isInvalid(saving.error) ? null : saving.error);
  const Form = at.kind === 'stage' ? StageForm : HookForm;
  return (
    <Page
      title={at.name}
      crumbs={[{ label: t(`all.${at.kind}`), href: `/library/${at.kind}s` }]}
      actions={actions}
    >
      <EditingContext value={{ at, workspace, entries, text, problems, readOnly, apply }}>
        <div className={css.toolbar}>
          {!hasSteps && <Segments label={t('view')} value={view} options={[...views]} onChange={setView} />}
          <Badge icon={readOnly ? Lock : undefined} className="wide-only">
            {t(`source.${at.source}`, { name: workspace?.name ?? '' })}
          </Badge>
          <span className="spacer truncate dim" title={entry?.path ?? undefined}>
            {readOnly ? (limit() ?? t('readOnly')) : <code className="wide-only">{entry?.path}</code>}
          </span>
          <span role="status">{isDirty && <Badge tone="warn">{t('unsaved')}</Badge>}</span>
          {isDirty && (
            <Button small look="quiet" onClick={discard}>
              {t('discard')}
            </Button>
          )}
        </div>
        <div className={css.notes}>
          {hasChanged && (
            <Note tone="warn" icon={TriangleAlert} action={keep}>
              <span role="alert">{t(file ? 'changedOnDisk' : 'deletedOnDisk')}</span>
              {file && (
                <details>
                  <summary>{t('onDisk')}</summary>
                  <pre tabIndex={0}>{plain(file.text)}</pre>
                </details>
              )}
            </Note>
          )}
          {entry?.warnings.map((warning) => (
            <Note key={warning} tone="warn" icon={TriangleAlert}>
              {warning}
            </Note>
          ))}
          {failure &&
            (isInvalid(failure) && problems.length > 0 ? (
              <Note tone="bad" icon={TriangleAlert}>
                {t('notSaved')}
              </Note>
            ) : (
              <Failure error={failure} />
            ))}
        </div>
        {showsYaml ? (
          <YamlPane
            onType={() => setView('yaml')}
            beside={hasSteps && <Outline steps={flow?.keys.steps} />}
          />
        ) : !flow ? (
          <Empty
            icon={Code}
            title={t('notYaml')}
            action={<Button onClick={() => setView('yaml')}>{t('mendYaml')}</Button>}
          />
        ) : isFlow ? (
          <WorkflowEditor flow={flow} />
        ) : (
          <Sheet>
            <Form spot={null} own={flow.keys} />
          </Sheet>
        )}
        <Problems onJump={() => setView('yaml')} />
      </EditingContext>
    </Page>
  );
}

function isInvalid(error: Error | null): boolean {
  return error instanceof CallError && error.reason === 'invalid';
}
