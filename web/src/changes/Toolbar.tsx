// The bar above the diffs: how far the review is, how it is shown, and what becomes of a workspace's changes.

import {
  ArrowDownToLine,
  ChevronsDownUp,
  ChevronsUpDown,
  CircleCheck,
  Columns2,
  GitMerge,
  ListTree,
  Redo2,
  RefreshCw,
  Rows2,
  Rows4,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { type Command, useCommands } from '../app/commands';
import { visible } from '../code/text';
import { offers } from '../hosts/here';
import { useCommon } from '../i18n/common';
import type { ProjectChanges } from '../protocol/generated';
import { refresh, useAction } from '../protocol/queries';
import { launchRun } from '../launch/launch';
import { usePhone } from '../state/preferences';
import { records } from '../state/records';
import { Button, IconButton } from '../ui/Button';
import { Segments } from '../ui/Field';
import { Menu, MenuItem, MenuRule } from '../ui/Menu';
import { LineCounts } from '../ui/Status';
import { discard, undoDiscard, update, useWorkspaceAround } from './actions';
import css from './Changes.module.css';
import { useComments } from './comments';
import type { Entry } from './entries';
import { useT } from './messages';
import { fold, isViewed, useReview, viewedMarks } from './review';
import { hasFingers, useRoomyLines } from './spacing';

export const diffStyle = records<'unified' | 'split'>('diff-style', 1, 'unified');

interface Props {
  projects: ProjectChanges[];
  entries: Entry[];
  hasTree: boolean;
  onTree: () => void;
}

export function Toolbar({ projects, entries, hasTree, onTree }: Props): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const review = useReview();
  const phone = usePhone();
  const workspace = useWorkspaceAround(review.of);
  const [style, setStyle] = diffStyle.useRecord('all');
  const [isRoomy, setRoomy] = useRoomyLines();
  const [marks] = viewedMarks.useRecord(review.of);
  const refreshing = useAction(() => refresh('change/list'));
  const updating = useAction(update);
  const sum = (key: 'file_count' | 'added' | 'removed') => projects.reduce((all, it) => all + it[key], 0);
  const [count, viewed] = [sum('file_count'), entries.filter((entry) => isViewed(marks, entry)).length];
  const behind = Math.max(0, ...projects.map((project) => project.behind));

  const launch = (workflow: string) => () => void launchRun({ workspace: workspace?.id, workflow });
  const canMerge = count > 0 && offers(workspace, 'merge');
  const merge = canMerge && { label: t('merge'), icon: GitMerge, run: launch('builtin:merge') };
  const check = canMerge && { label: t('check'), icon: CircleCheck, run: launch('builtin:check') };
  const catchUp = behind > 0 &&
    workspace &&
    offers(workspace, 'update') && {
      label: t('update', { count: behind }),
      icon: ArrowDownToLine,
      run: () => updating.mutate(workspace),
    };
  const undo = workspace &&
    offers(workspace, 'undo') && {
      label: t('undoDiscard'),
      icon: Redo2,
      run: () => void undoDiscard(workspace),
    };
  const discards = projects.flatMap((project) => {
    if (project.file_count === 0 || !workspace || !offers(workspace, 'discard')) return [];
    const label = t(projects.length > 1 ? 'discardAllIn' : 'discardAll', { name: visible(project.project) });
    return [{ label, icon: Undo2, run: () => void discard(workspace, project) }];
  });
  const again = { label: t('refresh'), icon: RefreshCw, run: () => refreshing.mutate() };
  const folds = [
    count > 0 && { label: t('foldAll'), icon: ChevronsDownUp, run: () => fold(review, entries, true) },
    count > 0 && { label: t('unfoldAll'), icon: ChevronsUpDown, run: () => fold(review, entries, false) },
  ];
  const other = style === 'split' ? 'unified' : 'split';
  const restyle = !phone && { label: t(`use.${other}`), icon: Columns2, run: () => setStyle(other) };
  const space = count > 0 &&
    hasFingers && {
      label: t(isRoomy ? 'tightLines' : 'roomyLines'),
      icon: isRoomy ? Rows4 : Rows2,
      run: () => setRoomy(!isRoomy),
    };
  useCommands([merge, check, catchUp, undo, ...discards, again, restyle, ...folds]);

  const item = (command: Command | false | undefined, danger = false) =>
    command && (
      <MenuItem key={command.label} icon={command.icon} danger={danger} onSelect={() => void command.run()}>
        {command.label}
      </MenuItem>
    );
  return (
    <div className={css.toolbar}>
      {count > 0 && (
        <>
          <IconButton icon={ListTree} label={t('toggleTree')} aria-pressed={hasTree} onClick={onTree} />
          <span className={css.total}>
            <span className="figures">{common('files', { count })}</span>
            <LineCounts added={sum('added')} removed={sum('removed')} />
          </span>
          <span className={css.progress}>
            <progress aria-label={t('viewed')} value={viewed} max={entries.length} />
            <span className="dim figures">{t('progress', { viewed, count: entries.length })}</span>
          </span>
        </>
      )}
      <span className={css.tools}>
        {count > 0 && !phone && (
          <Segments
            label={t('style')}
            value={style}
            onChange={setStyle}
            options={[
              { value: 'unified', label: t('unified'), icon: Rows2 },
              { value: 'split', label: t('split'), icon: Columns2 },
            ]}
          />
        )}
        {!phone && (
          <IconButton icon={RefreshCw} label={again.label} busy={refreshing.isPending} onClick={again.run} />
        )}
        {(count > 0 || phone || undo) && (
          <Menu label={t('changeActions')}>
            {[phone && again, ...folds, space].map((command) => item(command))}
            {count > 0 && (check || undo) && <MenuRule />}
            {[check, phone && catchUp, undo].map((command) => item(command))}
            {discards.map((command) => item(command, true))}
          </Menu>
        )}
        {catchUp && !phone && (
          <Button icon={catchUp.icon} busy={updating.isPending} onClick={catchUp.run}>
            {catchUp.label}
          </Button>
        )}
        {merge && <MergeButton onClick={merge.run} />}
      </span>
    </div>
  );
}

/** While comments wait to be sent, sending them is the main thing to do. */
function MergeButton({ onClick }: { onClick: () => void }): ReactNode {
  const t = useT();
  const hasComments = useComments(useReview().of).length > 0;
  return (
    <Button look={hasComments ? 'plain' : 'primary'} icon={GitMerge} onClick={onClick}>
      {t('merge')}
    </Button>
  );
}
