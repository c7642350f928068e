// Markdown from an agent or a file. Raw HTML stays text, no remote image loads, and a link leads only to the web or to mail.

import clsx from 'clsx';
import type { Element } from 'hast';
import { Image, Square, SquareCheck } from 'lucide-react';
import type { PhrasingContent, Root, RootContent } from 'mdast';
import { Component, memo, type ReactNode, useMemo, useState } from 'react';
import ReactMarkdown, { type Components, type Options } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { useCommon } from '../i18n/common';
import { Button } from '../ui/Button';
import { type Block, blocks } from './blocks';
import { Fence } from './Fence';
import { localPath } from './images';
import { LocalImage } from './LocalImage';
import css from './Markdown.module.css';
import { useT } from './messages';

/** How many characters show at first, and with each "Show more". */
const PORTION = 48_000;
/** Nesting that nobody means, and that takes the parser seconds. */
const TANGLED = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){50}|[*_[]{200}/m;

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
  const kind = block.kind === 'markdown' && TANGLED.test(block.text) ? 'plain' : block.kind;
  const plain = <p className={css.plain}>{block.text}</p>;
  return (
    <div className={clsx(css.block, block.continues && css.continues)}>
      {kind === 'code' && <Fence {...block} />}
      {kind === 'plain' && plain}
      {kind === 'markdown' && (
        <Fallback to={plain}>
          <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={safeUrl}>
            {block.text}
          </ReactMarkdown>
        </Fallback>
      )}
    </div>
  );
});

/** Other nesting can still overflow the parser's stack. */
class Fallback extends Component<{ to: ReactNode; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  override render(): ReactNode {
    return this.state.failed ? this.props.to : this.props.children;
  }
}

function safeUrl(url: string, attribute: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) || (attribute === 'src' && localPath(url)) ? url : undefined;
}

function Anchor({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** A definition is mostly in another block than what refers to it, where it would vanish. It shows as it was written. */
function showDefinitions() {
  return (tree: Root, source: { toString: () => string }) => {
    tree.children = tree.children.flatMap((node): RootContent[] => {
      if (node.type !== 'definition' && node.type !== 'footnoteDefinition') return [node];
      const words = (value: string) => ({ type: 'text' as const, value });
      const children: PhrasingContent[] =
        node.type === 'definition'
          ? [words(`[${node.label}]: `), { type: 'link', url: node.url, children: [words(node.url)] }]
          : [words(source.toString().slice(node.position?.start.offset, node.position?.end.offset))];
      return [node, { type: 'paragraph', children }];
    });
  };
}

// A single tilde is more often a home folder or "about" than a strike.
const PLUGINS: Options['remarkPlugins'] = [[remarkGfm, { singleTilde: false }], showDefinitions];

const COMPONENTS: Components = {
  a: ({ href, children }) => <Anchor href={href}>{children}</Anchor>,
  img: function Picture({ src, alt }) {
    const t = useT();
    const [path, name] = [localPath(src ?? ''), alt || t('image')];
    const words = (
      <Anchor href={path ? undefined : src}>
        <Image className={css.picture} />
        {name}
      </Anchor>
    );
    if (!path) return words;
    return (
      <LocalImage path={path} alt={name}>
        {words}
      </LocalImage>
    );
  },
  input: function Task({ checked }) {
    const Icon = checked ? SquareCheck : Square;
    return (
      <Icon
        className={css.task}
        role="checkbox"
        aria-checked={!!checked}
        aria-disabled
        aria-label={useT()('task')}
      />
    );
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
