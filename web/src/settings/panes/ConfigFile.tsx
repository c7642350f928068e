// config.yaml as text.

import clsx from 'clsx';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommon } from '../../i18n/common';
import type { SettingsView } from '../../protocol/generated';
import { CallError } from '../../protocol/link';
import { useAction } from '../../protocol/queries';
import { Button, CopyButton } from '../../ui/Button';
import { isSubmit } from '../../ui/keys';
import { Section } from '../../ui/Page';
import { Loaded } from '../../ui/States';
import { Note } from '../../ui/Status';
import { explain, toast } from '../../ui/toast';
import { useDraft, useSettings, write } from '../config';
import { like, plain } from '../document';
import { useT } from '../messages';
import { NumberedText } from '../NumberedText';
import css from '../Settings.module.css';

export function ConfigFile(): ReactNode {
  return <Loaded from={useSettings()}>{(file) => <Editor file={file} />}</Loaded>;
}

function Editor({ file }: { file: SettingsView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  // The digest is that of the text that the draft began from.
  const [draft, setDraft] = useDraft<{ text: string; digest: string }>('file');
  const stored = plain(file.text);
  const text = draft?.text ?? stored;
  const hasChanged = !!draft && draft.digest !== file.digest;
  const saving = useAction(
    async (digest: string) => {
      await write(like(file.text, text), digest);
      setDraft(undefined);
      toast(t('saved'));
    },
    { inline: true },
  );
  const type = (text: string) =>
    setDraft(text === stored ? undefined : { text, digest: draft?.digest ?? file.digest });
  const submit = () => draft && !hasChanged && saving.mutate(draft.digest);
  const revert = () => {
    saving.reset();
    setDraft(undefined);
  };

  const isStale = saving.error instanceof CallError && saving.error.reason === 'refused';
  const refusal = draft && saving.error && !isStale ? explain(saving.error) : null;
  const problem = (refusal ? refusal.cause || refusal.title : file.problem)?.replaceAll(
    file.path,
    'config.yaml',
  );
  const badLine = Number(/^config\.yaml:(\d+)/.exec(problem ?? '')?.[1]);
  const overwrite = (
    <Button small look="danger" onClick={() => saving.mutate(file.digest)}>
      {t('overwrite')}
    </Button>
  );
  return (
    <div className={css.stack}>
      <div className={clsx(css.stack, css.pinned)}>
        <div className={css.controls}>
          <code className="dim truncate" title={file.path}>
            {file.path}
          </code>
          <CopyButton text={file.path} />
          <span className="spacer" />
          <Button disabled={!draft} onClick={revert}>
            {t('revert')}
          </Button>
          <Button look="primary" busy={saving.isPending} disabled={!draft || hasChanged} onClick={submit}>
            {common('save')}
          </Button>
        </div>
        {hasChanged && !saving.isPending && (
          <Note tone="warn" icon={TriangleAlert} action={overwrite}>
            {t('fileChanged')}
          </Note>
        )}
        {problem && (
          <Note tone="bad" icon={TriangleAlert}>
            {problem}
          </Note>
        )}
      </div>
      <NumberedText
        aria-label="config.yaml"
        aria-invalid={!!problem}
        badLines={[badLine]}
        placeholder={'agent: codex\nfailover: [claude]'}
        readOnly={saving.isPending}
        value={text}
        onChange={(event) => type(event.target.value)}
        onKeyDown={(event) => {
          if (!isSubmit(event) && !(event.key === 's' && (event.ctrlKey || event.metaKey))) return;
          event.preventDefault();
          submit();
        }}
      />
      {hasChanged && !saving.isPending && (
        <Section title={t('onDisk')}>
          <pre className={css.source} tabIndex={0}>
            {stored}
          </pre>
        </Section>
      )}
    </div>
  );
}
