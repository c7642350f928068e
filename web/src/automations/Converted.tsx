// A spell as the workflow that it is run as.

import type { ReactNode } from 'react';
import { Code } from '../code/Code';
import { visible } from '../code/text';
import { useCommon } from '../i18n/common';
import { useAction, useCall } from '../protocol/queries';
import { Button } from '../ui/Button';
import { copyText } from '../ui/clipboard';
import { Dialog } from '../ui/Dialog';
import { Loaded } from '../ui/States';
import { toast } from '../ui/toast';
import { useT } from './messages';
import { SPELL } from './work';

export function Converted({
  name,
  folder,
  close,
}: {
  name: string;
  folder: string;
  close: () => void;
}): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const converted = useCall('spell/convert', { folder, spell: SPELL + name }, { gcTime: 0 });
  const copying = useAction(async () => {
    await copyText(converted.data ?? '');
    close();
    toast.success(common('copied'));
  });
  const button = (
    <Button type="submit" look="primary" disabled={!converted.data}>
      {common('copy')}
    </Button>
  );
  return (
    <Dialog
      wide
      title={t('asWorkflow', { name: visible(name) })}
      description={t('asWorkflowText')}
      onClose={close}
      onSubmit={() => copying.mutate()}
      actions={button}
    >
      <Loaded from={converted}>{(text) => <Code text={text} language="yaml" />}</Loaded>
    </Dialog>
  );
}
