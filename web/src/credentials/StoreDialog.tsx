// Takes a credential's value. It lives only in this form, and no method gives it back.

import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { visible } from '../code/text';
import { call } from '../protocol/client';
import { refresh, useAction, useCall } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Field, Input, TextArea } from '../ui/Field';
import { isComposing } from '../ui/keys';
import { Failure } from '../ui/States';
import { Note } from '../ui/Status';
import { toast } from '../ui/toast';
import css from './Credentials.module.css';
import { useT } from './messages';

const NAME = /^[\p{Alphabetic}\p{N}_.-]{0,128}$/u;

/** A key of several lines may be refused by its reader without its last line end. */
function withoutLineEnd(text: string): string {
  const line = text.replace(/\n+$/, '');
  return line.includes('\n') ? text : line;
}

/** Without `given`, it asks for the name too. */
export function StoreDialog({ given, close }: { given?: string; close: () => void }): ReactNode {
  const t = useT();
  const [[typed, setTyped], [value, setValue]] = [useState(''), useState('')];
  const name = given ?? typed.trim();
  const isTaken = useCall('credential/list', {}).data?.some((it) => it.name === name);
  const storing = useAction(
    async () => {
      const { is_redacted } = await call('credential/set', { name, value: withoutLineEnd(value) });
      close();
      if (is_redacted) toast.success(t('done', { name }));
      else toast.warning(t('done', { name }), { description: t('short') });
      // Plans name the credentials that they lack.
      await refresh('credential/list', 'run/plan', 'schedule/create');
    },
    { inline: true },
  );
  const isReady = name !== '' && NAME.test(name) && value.trim() !== '';
  const submit = () => isReady && !storing.isPending && storing.mutate();
  const button = (
    <Button type="submit" look="primary" disabled={!isReady} busy={storing.isPending}>
      {t(isTaken ? 'replace' : 'store')}
    </Button>
  );
  return (
    <Dialog
      title={given ? t(isTaken ? 'replaceIt' : 'storeIt', { name: visible(given) }) : t('add')}
      onClose={close}
      onSubmit={submit}
      actions={button}
    >
      {!given && (
        <Field label={t('name')}>
          <Input
            autoCapitalize="off"
            placeholder="API_TOKEN"
            aria-invalid={!NAME.test(name)}
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </Field>
      )}
      {!NAME.test(name) && (
        <Note tone="bad" icon={TriangleAlert}>
          {t('nameRule')}
        </Note>
      )}
      {!given && isTaken && (
        <Note tone="warn" icon={TriangleAlert}>
          {t('taken', { name })}
        </Note>
      )}
      <Field label={t('value')} hint={t('valueText')}>
        <TextArea
          className={css.secret}
          autoComplete="off"
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          value={value}
          onChange={(event) => setValue(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return;
            event.preventDefault();
            submit();
          }}
        />
      </Field>
      {storing.error && <Failure error={storing.error} />}
    </Dialog>
  );
}
