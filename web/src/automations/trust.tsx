// Asks a person to trust one schedule of a repository, with all that it may touch.

import { linesOf, visible } from '../code/text';
import { Output } from '../gates/Output';
import { baseName } from '../i18n/format';
import { Permissions } from '../launch/Permissions';
import { call } from '../protocol/client';
import type { ScheduleView } from '../protocol/generated';
import { usePreferences } from '../state/preferences';
import { confirm } from '../ui/Dialog';
import { Note } from '../ui/Status';
import { askedBy } from '../workspaces/trust';
import css from './Automations.module.css';
import { t } from './messages';
import { inWords } from './timing';

export async function askToTrust({ id, folder, name }: ScheduleView): Promise<void> {
  const view = await call('project/trust', { folder });
  const shown = view.schedules.filter((it) => it.id === id);
  // A grant covers these too.
  const asked = askedBy(view);
  const text = (
    <div className={css.stack}>
      <p>{t('trustText', { repo: visible(baseName(view.repo)) })}</p>
      {shown.map(({ path, timing, permissions, deeds }) => (
        <div key={path} className={css.stack}>
          <p>
            {inWords(timing, usePreferences.getState().language)} · {timing.time_zone}
            <br />
            <code>{visible(path ?? '')}</code>
          </p>
          {deeds.length > 0 && (
            <Output label={t('steps')} text={deeds.flatMap(linesOf).map(visible).join('\n')} />
          )}
          <Permissions always steps={permissions} />
        </div>
      ))}
      {asked.length > 0 && (
        <Note tone="warn">
          <p>{t('trustToo')}</p>
          <code>{asked.join('\n')}</code>
        </Note>
      )}
    </div>
  );
  if (!(await confirm({ title: t('trustTitle', { name: visible(name) }), text, action: t('trust') }))) return;
  const schedules = shown.map(({ digest }) => digest);
  await call('project/trust', { folder, change: { type: 'grant', digest: view.digest, schedules } });
}
