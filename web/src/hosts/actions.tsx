// What a person does to the list of hosts. Each reports its own failure.

import { type ReactNode, useState } from 'react';
import { navigate } from '../app/address';
import { common, useCommon } from '../i18n/common';
import { useAction } from '../protocol/queries';
import {
  addHost,
  currentHost,
  isPhone,
  type KnownHost,
  linkTo,
  removeHost,
  renameHost,
  switchHost,
} from '../remote/hosts';
import { Button } from '../ui/Button';
import { askText, confirm, Dialog, show } from '../ui/Dialog';
import { Field, Input, TextArea } from '../ui/Field';
import { isComposing } from '../ui/keys';
import { Failure } from '../ui/States';
import { showError, toast } from '../ui/toast';
import { useT } from './messages';
import { useWords, words } from './words';

export function paste(): Promise<KnownHost | undefined> {
  return show<KnownHost>((close) => <AddDialog close={close} />);
}

export async function add(): Promise<void> {
  // That page also has the camera.
  if (isPhone) return navigate('/hosts');
  const host = await paste();
  if (!host) return;
  toast.success(words('added', { name: host.name }), {
    duration: 10_000,
    action: host.key !== currentHost && { label: words('goThere'), onClick: () => switchHost(host.key) },
  });
}

function AddDialog({ close }: { close: (host?: KnownHost) => void }): ReactNode {
  const [t, words] = [useT(), useWords()];
  const [code, setCode] = useState('');
  const adding = useAction(async () => close(await addHost(code)), { inline: true });
  const submit = () => code.trim() && !adding.isPending && adding.mutate();
  const button = (
    <Button type="submit" look="primary" disabled={!code.trim()} busy={adding.isPending}>
      {words('pair')}
    </Button>
  );
  return (
    <Dialog
      title={t('add')}
      description={words('addText')}
      onClose={() => close()}
      onSubmit={submit}
      actions={button}
    >
      <TextArea
        className="mono"
        aria-label={words('code')}
        aria-invalid={adding.isError}
        placeholder="flowsmith://pair?…"
        spellCheck={false}
        autoCapitalize="off"
        readOnly={adding.isPending}
        value={code}
        onChange={({ target }) => {
          adding.reset();
          setCode(target.value);
        }}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || isComposing(event)) return;
          event.preventDefault();
          submit();
        }}
      />
      {adding.error && <Failure error={adding.error} />}
    </Dialog>
  );
}

export async function rename({ key, name: value }: KnownHost): Promise<void> {
  const name = await askText({
    title: words('renameTitle'),
    label: words('name'),
    value,
    action: common('rename'),
  });
  if (name) await renameHost(key, name).catch(showError);
}

/** Only a daemon can open a tunnel, so this is for the cockpit alone. */
export async function setSsh(host: KnownHost): Promise<void> {
  const view = await linkTo('').call('remote/get', {}).catch(showError);
  if (!view) return;
  const stored = view.hosts.find(({ key }) => key === host.key)?.ssh ?? '';
  await show((close) => <SshDialog host={host} stored={stored} close={close} />);
}

function SshDialog({
  host,
  stored,
  close,
}: {
  host: KnownHost;
  stored: string;
  close: () => void;
}): ReactNode {
  const [words, common] = [useWords(), useCommon()];
  const [ssh, write] = useState(stored);
  const saving = useAction(
    async () => {
      await linkTo('').call('host/edit', { host: host.key, ssh: ssh.trim() });
      close();
    },
    { inline: true },
  );
  const button = (
    <Button type="submit" look="primary" busy={saving.isPending}>
      {common('save')}
    </Button>
  );
  return (
    <Dialog
      title={words('setSsh')}
      description={words('sshText', { name: host.name })}
      onClose={() => close()}
      onSubmit={() => saving.mutate()}
      actions={button}
    >
      <Field label={words('ssh')}>
        <Input placeholder="user@host" value={ssh} onChange={({ target }) => write(target.value)} />
      </Field>
      {saving.error && <Failure error={saving.error} />}
    </Dialog>
  );
}

export async function remove({ key, name, status }: KnownHost): Promise<void> {
  const question = {
    title: words('removeTitle', { name }),
    text: words('removeText'),
    action: common('remove'),
  };
  if (!(await confirm({ ...question, danger: true }))) return;
  const removed = await removeHost(key).catch(showError);
  if (!removed) return;
  if (removed.isRevoked || status === 'revoked') toast(words('removed', { name }));
  else toast.warning(words('removed', { name }), { description: words('stillListed'), duration: 15_000 });
}
