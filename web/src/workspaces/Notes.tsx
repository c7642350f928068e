// What is wrong with a workspace, each with the way out.

import { Archive, FolderSearch, TriangleAlert } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { addressOf } from '../app/places';
import { sendToChat } from '../chat/send';
import { useCommon } from '../i18n/common';
import type { WorkspaceView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { Button } from '../ui/Button';
import { show } from '../ui/Dialog';
import { Note } from '../ui/Status';
import { change } from './actions';
import { useT } from './messages';
import css from './workspaces.module.css';

const Locate = lazy(async () => ({ default: (await import('./Locate')).Locate }));

export function Notes({ workspace }: { workspace: WorkspaceView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const mend = useAction(async (warning: string) => {
    navigate(
      addressOf((await sendToChat({ workspace: workspace.id, message: t('mendMessage', { warning }) })).id),
    );
  });
  const button = (label: string, act: () => unknown) => (
    <Button small busy={mend.isPending} onClick={act}>
      {label}
    </Button>
  );
  const missing = workspace.projects.filter((project) => project.missing);
  const canWork = !workspace.archived && missing.length === 0;
  return (
    <div className={css.notes}>
      {workspace.archived && (
        <Note icon={Archive} action={button(common('restore'), () => change(workspace, { type: 'restore' }))}>
          {t('isArchived')}
        </Note>
      )}
      {missing.map(({ repo }) => (
        <Note
          key={repo}
          tone="warn"
          icon={FolderSearch}
          action={button(t('locate'), () => show((close) => <Locate from={repo} close={close} />))}
        >
          {t('missing', { path: repo })}
        </Note>
      ))}
      {workspace.warnings.map((warning) => (
        <Note
          key={warning}
          tone="warn"
          icon={TriangleAlert}
          action={canWork && button(t('mend'), () => mend.mutate(warning))}
        >
          {warning}
        </Note>
      ))}
    </div>
  );
}
