// Markdown from an agent or a file. Raw HTML stays text, no image loads, and a link leads only to the web or to mail.

import clsx from 'clsx';
import type { Element } from 'hast';
import { Image } from 'lucide-react';
import { Component, memo, type ReactNode, useMemo, useState } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { useCommon } from '../i18n/common';
import { Button } from '../ui/Button';
import { type Block, blocks } from './blocks';
import { Fence } from './Fence';
import css from './Markdown.module.css';
import { useT } from './messages';

/** How many characters show at first, and with each "Show more". */
const PORTION = 48_000;

export function Markdown({ text }: { text: string }): ReactNode {
  const t = useCommon();
  const [limit, setLimit] = useState(PORTION);
  const shown = useMemo(() => blocks(text.slice(0, limit)), [text, limit]);
  return (
    <div className={css.whole}>
      {shown.map((block) => (
        <MarkdownBlock key={block.at} {...block} />
      ))}
      {text.length > limit && (
        <Button small className={css.more} onClick={() => setLimit(limit + PORTION)}>
          {t('showMore')}
        </Button>
      )}
    </div>
  );
}

/** One block, for a list that shows only those in view. */
export const MarkdownBlock = memo(function MarkdownBlock(block: Block): ReactNode {
  const plain = <p className={css.plain}>{block.text}</p>;
  return (
    <div className={clsx(css.block, block.continues && css.continues)}>
      {block.kind === 'code' && <Fence {...block} />}
      {block.kind === 'plain' && plain}
      {block.kind === 'markdown' && (
        <Fallback to={plain}>
          <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={safeUrl}>
            {block.text}
          </ReactMarkdown>
        </Fallback>
      )}
    </div>
  );
});

/** Quotes or lists that nest thousands deep overflow the parser's stack. */
class Fallback extends Component<{ to: ReactNode; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  override render(): ReactNode {
    return this.state.failed ? this.props.to : this.props.children;
  }
}

function safeUrl(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : undefined;
}

function Anchor({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

// A single tilde is more often a home folder or "about" than a strike.
const PLUGINS = [[remarkGfm, { singleTilde: false }]] satisfies [unknown, unknown][];

const COMPONENTS: Components = {
  a: ({ href, children }) => <Anchor href={href}>{children}</Anchor>,
  img: function Picture({ src, alt }) {
    const t = useT();
    return (
      <Anchor href={src}>
        <Image />
        {alt || t('image')}
      </Anchor>
    );
  },
  input: function Task({ checked }) {
    return <input type="checkbox" checked={checked} disabled aria-label={useT()('task')} />;
  },
  table: function Table({ children }) {
    return (
      <div className={css.table} tabIndex={0} role="group" aria-label={useT()('table')}>
        <table>{children}</table>
      </div>
    );
  },
  // Code that is indented, or within a list or a quote.
  pre({ node }) {
    const code = node?.children[0] as Element;
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const language = /^language-(.*)/.exec(String(code.properties.className))?.[1] ?? '';
    // The parser closes a fence by itself, but then the block is longer than its code by only one line.
    const { start, end } = node?.position ?? {};
    const isClosed = (end?.line ?? 0) - (start?.line ?? 0) >= text.split('\n').length;
    return <Fence text={text} whole={text} language={language} isClosed={isClosed} />;
  },
};
