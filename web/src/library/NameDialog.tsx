// Asks what a file of a library is to be called, and whose it is to be. A refusal leaves the dialog open.

import { type ReactNode, useState } from 'react';
import type { LibraryKind, WorkflowSource, WorkspaceView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Dialog, show } from '../ui/Dialog';
import { Field, Input, Segments } from '../ui/Field';
import { Failure } from '../ui/States';
import { isSame, type Key, keyOf, useEntries } from './files';
import { useT } from './messages';
import { unused } from './model';

interface Question {
  title: string;
  description?: string;
  action: string;
  kind: LibraryKind;
  /** Whose it is at first. */
  source?: WorkflowSource;
  suggested?: string;
  /** The present name, for a rename. */
  was?: string;
  /** With it, the file may be the project's. */
  workspace?: WorkspaceView;
  save: (key: Key) => Promise<unknown>;
}

/** Gives the key once `save` has succeeded. */
export function askName(question: Question): Promise<Key | undefined> {
  return show<Key>((close) => <NameDialog {...question} close={close} />);
}

function NameDialog({ close, ...question }: Question & { close: (key?: Key) => void }): ReactNode {
  const { title, description, action, kind, suggested, was, workspace, save } = question;
  const t = useT();
  const [source, setSource] = useState<WorkflowSource>(question.source === 'project' ? 'project' : 'user');
  const [typed, setTyped] = useState(was);
  const others = (useEntries(workspace).data ?? []).filter((it) => it.kind === kind);
  const taken = others.filter((it) => it.source === source && it.name !== was).map(({ name }) => name);
  const text = typed ?? (suggested ? unused(suggested, taken) : '');
  const name = text.trim();
  const saving = useAction(
    async () => {
      const key = keyOf({ kind, source, name }, workspace);
      await save(key);
      close(key);
    },
    { inline: true },
  );
  const twin = taken.find((it) => isSame(it, name));
  const hides = others.some((it) => it.source === 'built-in' && isSame(it.name, name));
  const isReady = name !== '' && name !== was && !twin;
  const submit = (
    <Button type="submit" look="primary" busy={saving.isPending} disabled={!isReady}>
      {action}
    </Button>
  );
  const hint = twin ? t('taken', { name: twin }) : hides ? t('hidesShipped') : t('nameHint');
  return (
    <Dialog
      title={title}
      description={description}
      onClose={() => close()}
      onSubmit={() => isReady && saving.mutate()}
      actions={submit}
    >
      <Field label={t('name')} hint={<span aria-live="polite">{hint}</span>}>
        <Input
          value={text}
          autoCapitalize="off"
          aria-invalid={!!twin}
          onChange={(event) => {
            saving.reset();
            setTyped(event.target.value);
          }}
        />
      </Field>
      {workspace && !was && (
        <Segments
          label={t('keptIn')}
          value={source}
          options={[
            { value: 'user', label: t('source.user') },
            { value: 'project', label: t('source.project', { name: workspace.name }) },
          ]}
          onChange={setSource}
        />
      )}
      {saving.error && <Failure error={saving.error} />}
    </Dialog>
  );
}
