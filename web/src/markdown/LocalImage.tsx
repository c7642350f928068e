// An image that is a file of the workspace, chat or run on the screen. It comes from the daemon, never from an address.

import { createContext, type ReactNode, use, useState } from 'react';
import { useHere } from '../app/places';
import type { FileContent } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { locate } from './images';
import css from './Markdown.module.css';

/** Where relative paths start, for Markdown that is itself a file. Otherwise it is where the agent works. */
export const ImageFolder = createContext<string | null>(null);

function sourceOf(path: string, content?: FileContent): string | null {
  if (content?.type === 'image') return `data:${content.media_type};base64,${content.base64}`;
  const isDrawing = content?.type === 'text' && !content.cut && /\.svg$/i.test(path);
  return isDrawing ? `data:image/svg+xml,${encodeURIComponent(content.text)}` : null;
}

/** `children` stand in for one that cannot be shown. */
export function LocalImage({
  path,
  alt,
  children,
}: {
  path: string;
  alt: string;
  children: ReactNode;
}): ReactNode {
  const { id = '', workspace } = useHere();
  const chat = useOverview().data?.chats.find((it) => it.id === id);
  const of = id.startsWith('r') ? id : (workspace?.id ?? id);
  const projects = useCall('change/list', { of }, { enabled: !!of, staleTime: Infinity }).data ?? [];
  const roots = projects.flatMap(({ project, path }) => (path ? [{ name: project, path }] : []));
  const atWork = chat?.folder ?? (of === workspace?.id ? workspace.folder : roots[0]?.path);
  const file = locate(path, use(ImageFolder) ?? atWork ?? '', roots);
  const { data } = useCall(
    'file/read',
    { of, project: '', path: '', ...file },
    { enabled: !!file, staleTime: 10_000 },
  );
  const [broken, setBroken] = useState<string>();
  const source = sourceOf(path, data);
  if (!source || source === broken) return children;
  return <img className={css.local} src={source} alt={alt} onError={() => setBroken(source)} />;
}
