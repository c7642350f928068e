// The runs so far, newest first, to filter by status and by text.

import { Plus, Workflow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common';
import { baseName } from '../i18n/format';
import type { RunStatus, RunSummary, WorkspaceView } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { Button } from '../ui/Button';
import { SearchField, Segments } from '../ui/Field';
import { Card, Sheet } from '../ui/Page';
import { Empty, Failure, Loaded, Loading } from '../ui/States';
import { launchRun } from '../launch/launch';
import { useT } from './messages';
import css from './Run.module.css';
import { RunRow } from './RunRow';

const PAGE = 100;
/** An overview with fewer runs than this has them all. */
const IN_OVERVIEW = 200;
const STATUSES: RunStatus[] = ['running', 'waiting', 'done', 'failed', 'aborted'];

/** All runs, or those of a workspace. It fills a Page. */
export function History({ workspace }: { workspace?: WorkspaceView }): ReactNode {
  return <Loaded from={useOverview()}>{({ runs }) => <List live={runs} workspace={workspace} />}</Loaded>;
}

function isOf({ id, isolation, folder }: WorkspaceView, { started_in, repos }: RunSummary): boolean {
  return started_in ? started_in === id : isolation === 'none' && repos.includes(folder);
}

function List({ live, workspace }: { live: RunSummary[]; workspace?: WorkspaceView }): ReactNode {
  const t = useT();
  const common = useCommon();
  const [text, setText] = useState('');
  const [status, setStatus] = useState<RunStatus | 'all'>('all');
  const [shown, setShown] = useState(PAGE);
  const words = text.toLowerCase().split(/\s+/);
  const isHere = (run: RunSummary) => !workspace || isOf(workspace, run);
  const matches = (run: RunSummary) => {
    const about = [run.id, run.task, run.workflow, ...run.repos.map(baseName)].join(' ').toLowerCase();
    return (
      isHere(run) &&
      (status === 'all' || run.status === status) &&
      words.every((word) => about.includes(word))
    );
  };
  const enabled = live.length >= IN_OVERVIEW && live.filter(matches).length <= shown;
  const older = useCall('run/list', {}, { enabled });
  const byId = new Map([...(older.data ?? []), ...live].map((run) => [run.id, run]));
  const all = [...byId.values()].filter(isHere).sort((a, b) => b.started_at - a.started_at);
  const runs = all.filter(matches);

  const launch = !workspace?.archived && (
    <Button
      needs="full"
      look="primary"
      icon={Plus}
      onClick={() => void launchRun({ workspace: workspace?.id })}
    >
      {t('newRun')}
    </Button>
  );
  if (all.length === 0 && !older.isLoading && !older.error) {
    return (
      <Empty icon={Workflow} title={t('noRuns')} action={launch}>
        {t('noRunsText')}
      </Empty>
    );
  }
  const options = STATUSES.map((value) => ({
    value,
    label: value === 'waiting' ? t('waiting') : common(`status.${value}`),
  }));
  return (
    <Sheet>
      <div className={css.history}>
        <div className={css.filters}>
          <SearchField label={t('filter')} value={text} onChange={setText} />
          <Segments
            label={t('status')}
            value={status}
            options={[{ value: 'all', label: t('all') }, ...options]}
            onChange={setStatus}
          />
          {/* A workspace's page has its own. */}
          {!workspace && launch}
        </div>
        <Card>
          {runs.slice(0, shown).map((run) => (
            <RunRow key={run.id} run={run} />
          ))}
          {older.isLoading ? <Loading /> : runs.length === 0 && <Empty small title={common('noMatch')} />}
        </Card>
        {older.error && <Failure error={older.error} retry={older.refetch} />}
        {runs.length > shown && <Button onClick={() => setShown(shown + PAGE)}>{common('showMore')}</Button>}
      </div>
    </Sheet>
  );
}
