// The rows that head a file or a project.

import clsx from 'clsx';
import {
  ChevronDown,
  ChevronRight,
  Copy,
  FileText,
  Flag,
  FolderGit2,
  FoldVertical,
  MessageSquare,
  MessageSquarePlus,
  TriangleAlert,
  Undo2,
  UnfoldVertical,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { visible } from '../code/text';
import { offers } from '../hosts/here';
import { useCommon } from '../i18n/common';
import type { ProjectChanges } from '../protocol/generated';
import { useRun } from '../protocol/watches';
import { IconButton } from '../ui/Button';
import { copyText } from '../ui/clipboard';
import { Checkbox } from '../ui/Field';
import { Menu, MenuItem, MenuRule } from '../ui/Menu';
import { Badge, LineCounts, Note } from '../ui/Status';
import { showError, toast } from '../ui/toast';
import { discard, useWorkspaceAround } from './actions';
import { useComments } from './comments';
import css from './Diff.module.css';
import { type Entry, idOf } from './entries';
import { toneOf } from './findings';
import { KindMark, PathName } from './marks';
import { useT } from './messages';
import {
  beginComment,
  fold,
  isViewed,
  markViewed,
  reveal,
  useReview,
  useReviewState,
  viewedMarks,
} from './review';
import type { Row } from './rows';
import { useDetail } from './useDetail';

const HEADER_COST = 6;

export function FileHeader({ row }: { row: Extract<Row, { type: 'header' }> }): ReactNode {
  const { entry, folded, diff, findings } = row;
  const t = useT();
  const review = useReview();
  const { id, file } = entry;
  const isDetailed = useDetail(HEADER_COST);
  const viewed = isViewed(viewedMarks.useRecord(review.of)[0], entry);
  const count = useComments(review.of).filter((it) => idOf(it.project, it.path) === id).length;
  return (
    <div className={css.header} role="group" aria-label={visible(file.path)}>
      <h2>
        <button type="button" aria-expanded={!folded} onClick={() => fold(review, [entry], !folded)}>
          {folded ? <ChevronRight /> : <ChevronDown />}
          <KindMark kind={file.kind} />
          {file.from && <span className={clsx(css.from, 'truncate wide-only')}>{visible(file.from)} →</span>}
          <PathName path={file.path} />
        </button>
      </h2>
      {diff?.endings === 'crlf' && <Badge className="wide-only">CRLF</Badge>}
      {findings.length > 0 && (
        <Badge icon={Flag} tone={toneOf(findings)} title={t('findings', { count: findings.length })}>
          {findings.length}
        </Badge>
      )}
      {count > 0 && (
        <Badge icon={MessageSquare} title={t('comments', { count })}>
          {count}
        </Badge>
      )}
      {isDetailed && !!(file.added || file.removed) && (
        <LineCounts added={file.added ?? 0} removed={file.removed ?? 0} />
      )}
      {isDetailed && (
        <>
          {' '}
          <Checkbox label={t('viewed')} checked={viewed} onChange={(on) => markViewed(review, entry, on)} />
          <Menu label={t('fileActions')}>
            <FileActions entry={entry} hasLines={!!diff?.lines.length} />
          </Menu>
        </>
      )}
    </div>
  );
}

function FileActions({ entry, hasLines }: { entry: Entry; hasLines: boolean }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const review = useReview();
  const [, navigate] = useLocation();
  const workspace = useWorkspaceAround(review.of);
  const { id, file, project } = entry;
  const isWhole = useReviewState(({ revealed }) => revealed.get(id)?.some(([from]) => from === 0));
  const address = new URLSearchParams({ project: project.project, path: file.path }).toString();
  const comment = ({ target }: Event) => {
    const buttonId = (target as Element).closest('[role=menu]')?.getAttribute('aria-labelledby') ?? '';
    fold(review, [entry], false);
    // The menu gives the focus to its button as it closes, and the field must take it after that.
    document
      .getElementById(buttonId)
      ?.addEventListener('focus', () => beginComment(review, id, null), { once: true });
  };
  const toggleWhole = () => {
    fold(review, [entry], false);
    reveal(review, id, isWhole ? null : [0, Infinity]);
  };
  const copy = () => copyText(file.path).then(() => toast(common('copied')), showError);
  return (
    <>
      <MenuItem icon={MessageSquarePlus} onSelect={comment}>
        {t('commentOnFile')}
      </MenuItem>
      {hasLines && (file.kind === 'modified' || file.kind === 'renamed') && (
        <MenuItem icon={isWhole ? FoldVertical : UnfoldVertical} onSelect={toggleWhole}>
          {t(isWhole ? 'showChangesOnly' : 'showWhole')}
        </MenuItem>
      )}
      {file.kind !== 'deleted' && (
        <MenuItem icon={FileText} onSelect={() => navigate(`/${review.of[0]}/${review.of}/files?${address}`)}>
          {t('openInFiles')}
        </MenuItem>
      )}
      <MenuItem icon={Copy} onSelect={() => void copy()}>
        {t('copyPath')}
      </MenuItem>
      {workspace && offers(workspace, 'discard') && (
        <>
          <MenuRule />
          <MenuItem danger icon={Undo2} onSelect={() => void discard(workspace, project, file.path)}>
            {t('discardFile')}
          </MenuItem>
        </>
      )}
    </>
  );
}

export function GoneHeader({ row }: { row: Extract<Row, { type: 'gone' }> }): ReactNode {
  const { owner, hasComments, isNamed } = row;
  const t = useT();
  const { of } = useReview();
  const [, navigate] = useLocation();
  const [project = '', path = ''] = owner.split('\0');
  const address = new URLSearchParams({ project, path }).toString();
  return (
    <div className={css.header}>
      <h2 className={css.gone}>
        {path ? <PathName path={isNamed && project ? `${project}/${path}` : path} /> : t('wholeWork')}
      </h2>
      {path && <span className="dim figures">{t(hasComments ? 'notListed' : 'unchanged')}</span>}
      {project && path && !hasComments && (
        <IconButton
          icon={FileText}
          label={t('openInFiles')}
          onClick={() => navigate(`/${of[0]}/${of}/files?${address}`)}
        />
      )}
    </div>
  );
}

export function ProjectHeader({
  project,
  isNamed,
}: {
  project: ProjectChanges;
  isNamed: boolean;
}): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { file_count: count, files, left_out, problem } = project;
  const { of } = useReview();
  const winner = useRun(of.startsWith('r') ? of : null).data?.entrants.find(({ won }) => won);
  const hasWon = winner?.projects.includes(project.project);
  return (
    <div className={css.project}>
      {isNamed && (
        <div className={css.projectName}>
          <FolderGit2 />
          <h2 className="truncate">{visible(project.project)}</h2>
          {!problem && <span className="dim figures">{count ? common('files', { count }) : t('none')}</span>}
          {count > 0 && <LineCounts added={project.added} removed={project.removed} />}
          {winner && <Badge tone={hasWon ? 'accent' : 'neutral'}>{t(hasWon ? 'won' : 'lost')}</Badge>}
        </div>
      )}
      {problem && (
        <Note tone="warn" icon={TriangleAlert}>
          {problem}
        </Note>
      )}
      {count > files.length && (
        <Note tone="warn" icon={TriangleAlert}>
          {t('someListed', { listed: files.length, count })}
        </Note>
      )}
      {left_out.length > 0 && (
        <details className={css.leftOut}>
          <summary>{t('leftOut', { count: left_out.length })}</summary>
          <p>{t('leftOutWhy')}</p>
          <pre tabIndex={0}>{left_out.map(visible).join('\n')}</pre>
        </details>
      )}
    </div>
  );
}
