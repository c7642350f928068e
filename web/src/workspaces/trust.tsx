// Asks a person to trust the commands that a repository brings, when the daemon refuses for want of that.

import { defineMessages } from '../i18n/messages';
import { baseName } from '../i18n/format';
import { call } from '../protocol/client';
import type { TrustView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { confirm } from '../ui/Dialog';
import { Note } from '../ui/Status';

const { t } = defineMessages({
  title: ['Trust {{name}}?', '信任 {{name}}？'],
  text: [
    'Its settings ask for the following. You are asked again if they change.',
    '它的设置要求以下内容。设置变更后会再次询问。',
  ],
  action: ['Trust', '信任'],
});

/** What a repository asks for and has not been granted, a line each. */
export function askedBy({ setup, grants, trusted }: TrustView): string[] {
  return trusted ? [] : [...(setup ? [`$ ${setup}`] : []), ...grants];
}

/** Tries `act`, and once more after the person has trusted `repos`. Gives nothing if they decline. */
export async function withTrust<T>(repos: string[], act: () => Promise<T>): Promise<T | undefined> {
  try {
    return await act();
  } catch (error) {
    if (!(error instanceof CallError && error.reason === 'untrusted')) throw error;
  }
  for (const folder of repos) {
    const view = await call('project/trust', { folder });
    const [{ repo, digest }, lines] = [view, askedBy(view)];
    if (lines.length === 0) continue;
    const text = (
      <>
        {`${t('text')}\n\n`}
        <Note tone="warn">
          <code>{lines.join('\n')}</code>
        </Note>
      </>
    );
    if (!(await confirm({ title: t('title', { name: baseName(repo) }), text, action: t('action') }))) return;
    await call('project/trust', { folder, change: { type: 'grant', digest } });
  }
  return act();
}
