// How to make a bot on a platform, and the form for what the platform then gives.

import { type ReactNode, useState } from 'react';
import css from '../../../hosts/hosts.module.css';
import { call } from '../../../protocol/client';
import type { BotPlatform } from '../../../protocol/generated';
import { refresh, useAction } from '../../../protocol/queries';
import { Button } from '../../../ui/Button';
import { Dialog } from '../../../ui/Dialog';
import { Field, Input } from '../../../ui/Field';
import { Failure } from '../../../ui/States';
import { useT } from './messages';

/** The fields as each platform's console names them, and its own address. */
const FORMS = {
  telegram: { id: null, secret: 'Token', endpoint: 'https://api.telegram.org' },
  dingtalk: { id: 'Client ID', secret: 'Client Secret', endpoint: 'https://api.dingtalk.com' },
  feishu: { id: 'App ID', secret: 'App Secret', endpoint: 'https://open.feishu.cn' },
};

export function AddBot({ platform, close }: { platform: BotPlatform; close: () => void }): ReactNode {
  const t = useT();
  const form = FORMS[platform];
  const [typed, setTyped] = useState({ id: '', secret: '', endpoint: '' });
  const [id, secret, endpoint] = [typed.id.trim(), typed.secret.trim(), typed.endpoint.trim()];
  const adding = useAction(
    async () => {
      await call('bot/add', { platform, id: id || null, secret, endpoint: endpoint || null });
      await refresh('bot/list');
      close();
    },
    { inline: true },
  );
  const field = (key: keyof typeof typed) => ({
    value: typed[key],
    autoCapitalize: 'off',
    onChange: ({ target }: { target: HTMLInputElement }) => setTyped({ ...typed, [key]: target.value }),
  });
  const button = (
    <Button type="submit" look="primary" disabled={!secret || (!!form.id && !id)} busy={adding.isPending}>
      {t('connect')}
    </Button>
  );
  return (
    <Dialog
      title={t('addTitle', { platform: t(platform) })}
      onClose={() => close()}
      onSubmit={() => adding.mutate()}
      actions={button}
    >
      <ol className={css.steps}>
        {t(`${platform}.steps`)
          .split('\n')
          .map((step) => (
            <li key={step}>{step}</li>
          ))}
      </ol>
      {form.id && (
        <Field label={form.id}>
          <Input {...field('id')} />
        </Field>
      )}
      <Field label={form.secret} hint={t('secretText')}>
        <Input type="password" autoComplete="new-password" {...field('secret')} />
      </Field>
      <Field label={t('endpoint')} hint={t(`${platform}.endpoint`)}>
        <Input placeholder={form.endpoint} {...field('endpoint')} />
      </Field>
      {adding.error && <Failure error={adding.error} />}
    </Dialog>
  );
}
