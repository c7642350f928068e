// The pane of Settings that lists the stored credentials by name.

import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../protocol/client';
import type { CredentialView } from '../protocol/generated';
import { refresh, useAction, useCall } from '../protocol/queries';
import { Aside, Line, Rows } from '../settings/parts';
import { Button, IconButton } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Section } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Ago, Badge } from '../ui/Status';
import { useT } from './messages';
import { storeCredential } from './store';

export function Credentials(): ReactNode {
  const t = useT();
  const listed = useCall('credential/list', {}, { refetchOnWindowFocus: true });
  const add = (
    <Button small icon={Plus} onClick={() => storeCredential()}>
      {t('add')}
    </Button>
  );
  return (
    <Section title={t('stored')} count={listed.data?.length} action={add}>
      <Loaded from={listed}>
        {(all) => (
          <Rows items={all} empty={<Empty small title={t('none')} />}>
            {(it) => <Credential key={it.name} credential={it} />}
          </Rows>
        )}
      </Loaded>
      <Aside>{t('usage')}</Aside>
    </Section>
  );
}

function Credential({
  credential: { name, set_at, is_redacted },
}: {
  credential: CredentialView;
}): ReactNode {
  const t = useT();
  const deleting = useAction(async () => {
    const question = { title: t('deleteTitle', { name }), text: t('deleteText'), action: t('delete') };
    if (!(await confirm({ ...question, danger: true }))) return;
    await call('credential/delete', { name }).finally(() => refresh('credential/list'));
  });
  const age = (
    <>
      {t('set')} <Ago at={set_at} />
    </>
  );
  return (
    <Line title={name} marks={!is_redacted && <Badge tone="warn">{t('short')}</Badge>} text={age}>
      <Button small aria-label={t('replaceIt', { name })} onClick={() => storeCredential(name)} data-stop>
        {t('replace')}
      </Button>
      <IconButton small icon={Trash2} label={t('deleteIt', { name })} onClick={() => deleting.mutate()} />
    </Line>
  );
}
