// Asks where a repository has moved to, and has its workspaces, runs and chats follow it.

import { type ReactNode, useState } from 'react';
import { baseName } from '../i18n/format';
import { call } from '../protocol/client';
import { refresh, useAction } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Failure } from '../ui/States';
import { FolderPicker, parentOf, useBrowsing } from './FolderPicker';
import { useT } from './messages';

export function Locate({ from, close }: { from: string; close: () => void }): ReactNode {
  const t = useT();
  const [text, setText] = useState(parentOf(from));
  const browsing = useBrowsing(text);
  // The folder that it was in is where the search starts, and no answer.
  const to = text === parentOf(from) ? undefined : browsing.named?.path;
  const relink = useAction(
    async (to: string) => {
      await call('project/relink', { from, to });
      close();
      await refresh('change/list', 'file/list');
    },
    { inline: true },
  );
  const submit = (
    <Button type="submit" look="primary" busy={relink.isPending} disabled={!to}>
      {t('useFolder', { name: to ? baseName(to) : '…' })}
    </Button>
  );
  return (
    <Dialog
      wide
      title={t('locateTitle', { name: baseName(from) })}
      onClose={close}
      onSubmit={() => to && relink.mutate(to)}
      actions={submit}
    >
      <FolderPicker text={text} onText={setText} browsing={browsing} />
      {relink.error && <Failure error={relink.error} />}
    </Dialog>
  );
}
