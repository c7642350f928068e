// What a plan's steps may touch, and the credentials that it lacks.

import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { visible } from '../code/text';
import { storeCredential } from '../credentials/store';
import type { StepPermit } from '../protocol/generated';
import { Button, CopyButton } from '../ui/Button';
import { Note } from '../ui/Status';
import { useT } from './messages';
import css from './Permissions.module.css';
import { alike, type Grant, together } from './permits';

/** With `always`, it also says so when the steps touch nothing. */
export function Permissions({ steps, always }: { steps: StepPermit[]; always?: boolean }): ReactNode {
  const t = useT();
  const lines = alike(steps);
  if (lines.length === 0) return always && <p className="dim">{t('noPermissions')}</p>;
  return (
    <div className={css.permissions} role="group" aria-label={t('permissions')}>
      <h4>{t('permissions')}</h4>
      <dl>
        {lines.map(({ steps, grants }, at) => (
          <div key={at}>
            <dt>{steps.map(visible).join(', ')}</dt>
            <dd>
              <Grants grants={grants} />
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

/** All that any of the steps may touch, on one line. */
export function Reach({ steps }: { steps: StepPermit[] }): ReactNode {
  const grants = together(steps);
  return grants.length > 0 && <Grants grants={grants} />;
}

function Grants({ grants }: { grants: Grant[] }): ReactNode {
  const t = useT();
  return (
    <p className={css.grants}>
      {grants.map(({ capability, scope, reachesOut }) => (
        <span
          key={capability}
          data-tone={capability === 'unguarded' ? 'risk' : reachesOut ? 'warn' : 'neutral'}
        >
          {t(`may.${capability}`)} {scope.length > 0 && <code>{scope.map(visible).join(', ')}</code>}
        </span>
      ))}
    </p>
  );
}

export function Lacking({ credentials }: { credentials: string[] }): ReactNode {
  const t = useT();
  return (
    credentials.length > 0 && (
      <Note tone="warn" icon={KeyRound}>
        <p>{t('lacking', { count: credentials.length })}</p>
        {credentials.map((name) => (
          <p key={name} className={css.lacking}>
            <code>{visible(name)}</code>
            <Button
              needs="full"
              small
              aria-label={`${t('store')} ${name}`}
              onClick={() => storeCredential(name)}
            >
              {t('store')}…
            </Button>
          </p>
        ))}
      </Note>
    )
  );
}

export function ToPaste({ command }: { command: string }): ReactNode {
  return (
    <p className={css.command}>
      <code>{visible(command)}</code>
      <CopyButton text={command} />
    </p>
  );
}
