// What is wrong with a workspace, each with the way out.

import { Archive, FolderSearch, TriangleAlert } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { navigate } from '../app/address';
import { addressOf } from '../app/places';
import { sendToChat } from '../chat/send';
import { useCommon } from '../i18n/common';
import type { WorkspaceView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { Button } from '../ui/Button';
import { show } from '../ui/Dialog';
import { Note } from '../ui/Status';
import { change } from './actions';
import { useT } from './messages';
import css from './workspaces.module.css';

const Locate = lazy(async () => ({ default: (await import('./Locate')).Locate }));

/** The workflow of the run that a new workspace's hooks make. */
const HOOKS = 'workspace-hooks';

export function Notes({ workspace }: { workspace: WorkspaceView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const mend = useAction(async (warning: string) => {
    navigate(
      addressOf((await sendToChat({ workspace: workspace.id, message: t('mendMessage', { warning }) })).id),
    );
  });
  const button = (label: string, act: () => unknown) => (
    <Button small needs="full" busy={mend.isPending} onClick={act}>
      {label}
    </Button>
  );
  const overview = useOverview().data;
  const held = overview?.gates.filter(({ run }) =>
    overview.runs.some((it) => it.id === run && it.started_in === workspace.id && it.workflow === HOOKS),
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
      {held?.map(({ id, kind, run }) => (
        <Note
          key={id}
          tone={kind === 'failure' ? 'bad' : 'warn'}
          icon={TriangleAlert}
          action={button(t('showHook'), () => navigate(`/r/${run}`))}
        >
          {t(kind === 'failure' ? 'hookFailed' : 'hookWaits')}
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
