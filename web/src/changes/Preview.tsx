// One file as it is now.

import { ArrowLeft, FileDiff, FileQuestion, FileSymlink, FileText, Scissors } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { useLocation } from 'wouter';
import { Source } from '../code/Source';
import { visible } from '../code/text';
import { baseName, useFormat } from '../i18n/format';
import { ImageFolder } from '../markdown/LocalImage';
import type { FileContent, PlaceId, ProjectChanges } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import { records } from '../state/records';
import { CopyButton, IconButton } from '../ui/Button';
import { Segments } from '../ui/Field';
import { Empty, Loaded, Loading } from '../ui/States';
import { Note } from '../ui/Status';
import { OpenInEditor } from '../workspaces/OpenInEditor';
import css from './Changes.module.css';
import { KindMark, PathName } from './marks';
import { useT } from './messages';
import { Picture } from './Picture';

const Markdown = lazy(async () => ({ default: (await import('../markdown/Markdown')).Markdown }));
const previewStyle = records<'rendered' | 'source'>('preview-style', 1, 'rendered');
const [MARKDOWN, SVG] = [/\.(md|markdown)$/i, /\.svg$/i];

interface Props {
  of: PlaceId;
  project: ProjectChanges;
  path: string;
  onBack: () => void;
}

export function Preview({ of, project, path, onBack }: Props): ReactNode {
  const t = useT();
  const [, navigate] = useLocation();
  const [style, setStyle] = previewStyle.useRecord('all');
  const read = useCall('file/read', { of, project: project.project, path });
  const kind = project.files.find((file) => file.path === path)?.kind;
  const canRender = read.data?.type === 'text' && (MARKDOWN.test(path) || SVG.test(path));
  const address = new URLSearchParams({ project: project.project, path }).toString();
  return (
    <div className={css.frame}>
      <div className={css.previewBar}>
        <IconButton className={css.back} icon={ArrowLeft} label={t('backToFiles')} onClick={onBack} />
        {kind && <KindMark kind={kind} />}
        <h2>
          <PathName path={path} />
        </h2>
        {canRender && (
          <Segments
            label={t('previewStyle')}
            value={style}
            onChange={setStyle}
            options={[
              { value: 'rendered', label: t('rendered') },
              { value: 'source', label: t('source') },
            ]}
          />
        )}
        {kind && (
          <IconButton
            small
            icon={FileDiff}
            label={t('showChanges')}
            onClick={() => navigate(`/${of[0]}/${of}/changes?${address}`)}
          />
        )}
        <CopyButton text={path} label={t('copyPath')} />
        {project.path && <OpenInEditor small path={`${project.path}/${path}`} />}
      </div>
      <Loaded from={read} rows={6}>
        {(content) => (
          <ImageFolder value={`${project.path}/${path}/..`}>
            <Content content={content} path={path} isRendered={canRender && style === 'rendered'} />
          </ImageFolder>
        )}
      </Loaded>
    </div>
  );
}

export function Content({
  content,
  path,
  lines,
  isRendered,
}: {
  content: FileContent;
  path: string;
  /** Those to go to and mark. */
  lines?: [first: number, last: number];
  isRendered: boolean;
}): ReactNode {
  const t = useT();
  const format = useFormat();
  const sheet = (children: ReactNode) => (
    <div role="region" aria-label={t('contents')} tabIndex={0} className={css.sheet}>
      <div>{children}</div>
    </div>
  );
  const picture = (source: string) => sheet(<Picture label={visible(baseName(path))} source={source} />);
  switch (content.type) {
    case 'image':
      return picture(`data:${content.media_type};base64,${content.base64}`);
    case 'binary':
      return (
        <Empty icon={FileQuestion} title={t('binary')}>
          {format.bytes(content.bytes)}
        </Empty>
      );
    case 'link':
      return (
        <Empty icon={FileSymlink} title={t('link')}>
          <code>{visible(content.target)}</code>
        </Empty>
      );
    case 'text': {
      const { text, cut } = content;
      if (!text) return <Empty icon={FileText} title={t('emptyFile')} />;
      if (isRendered && !cut && SVG.test(path))
        return picture(`data:image/svg+xml,${encodeURIComponent(text)}`);
      return (
        <>
          {cut && (
            <Note tone="warn" icon={Scissors}>
              {t('cut')}
            </Note>
          )}
          {isRendered && MARKDOWN.test(path) ? (
            sheet(
              <Suspense fallback={<Loading />}>
                <Markdown text={text} />
              </Suspense>,
            )
          ) : (
            <Source text={text} path={path} label={t('contents')} marked={lines} />
          )}
        </>
      );
    }
  }
}
