// A fence: code to copy, or the diagram that it describes.

import { useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { CodeXml, Workflow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Code } from '../code/Code';
import { useWorn } from '../looks/worn';
import { useTheme } from '../state/preferences';
import { CopyButton, IconButton } from '../ui/Button';
import type { Block } from './blocks';
import css from './Markdown.module.css';
import { useT } from './messages';

type Props = Pick<Block, 'text' | 'whole' | 'language' | 'isClosed'> & Partial<Block>;

export function Fence({ text, whole, language, isClosed, continues, isCut }: Props): ReactNode {
  const t = useT();
  const [theme, look] = [useTheme(), useWorn((it) => it.css)];
  const [showsSource, setShowsSource] = useState(false);
  const { data: drawing, error } = useQuery({
    queryKey: ['diagram', theme, look, language === 'mermaid' && isClosed ? text : ''],
    queryFn: async ({ signal }) => {
      const { draw } = await import('./diagram');
      // The theme can change while Mermaid loads, and its colours would be kept as those of the old one.
      signal.throwIfAborted();
      return draw(text, theme);
    },
    enabled: language === 'mermaid' && isClosed && !isCut,
    staleTime: Infinity,
  });
  return (
    <div className={clsx(css.fence, continues && css.noTop, isCut && css.noBottom)}>
      {!continues && (
        <div className={css.caption}>
          <span className="truncate spacer">{language || t('code')}</span>
          {drawing && (
            <IconButton
              small
              icon={showsSource ? Workflow : CodeXml}
              label={t(showsSource ? 'showDiagram' : 'showSource')}
              onClick={() => setShowsSource(!showsSource)}
            />
          )}
          <CopyButton text={whole.replace(/\r?\n$/, '')} label={t('copyCode')} />
        </div>
      )}
      {drawing && !showsSource ? (
        <div className={css.diagram} tabIndex={0} role="group" aria-label={t('diagram')}>
          <img {...drawing} alt={t('diagram')} style={{ minWidth: drawing.width * 0.6 }} />
        </div>
      ) : (
        <Code text={text.replace(/\r?\n$/, '')} language={language} />
      )}
      {error && (
        <p className={css.problem}>
          {t('notDrawn')} {error.message.split('\n')[0]}
        </p>
      )}
    </div>
  );
}
