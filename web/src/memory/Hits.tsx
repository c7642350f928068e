// What a search found: the definitions of a name, and passages under their files.

import { type ReactNode, useMemo, useState } from 'react';
import { Link } from 'wouter';
import { PathName } from '../changes/marks';
import { useColours } from '../code/colours';
import { languageOf } from '../code/language';
import { LineText } from '../code/LineText';
import { linesOf, visible } from '../code/text';
import { useCommon } from '../i18n/common';
import type { SearchHit, SymbolView } from '../protocol/generated';
import { Button } from '../ui/Button';
import { Card, Section } from '../ui/Page';
import { Badge } from '../ui/Status';
import { useAddress } from './address';
import { bestStart, marksIn, patternOf } from './matching';
import css from './Memory.module.css';
import { useT } from './messages';

const [EXCERPT_LINES, LINE_CHARACTERS, DEFINITIONS_SHOWN] = [6, 300, 5];

interface Lines {
  path: string;
  start_line: number;
  end_line: number;
}

/** Opens these lines in the reader. */
export function LinesLink({
  at: { path, start_line, end_line },
  isStop = true,
  className,
  children,
}: {
  at: Lines;
  /** Whether J and K reach it. */
  isStop?: boolean;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const { get, to } = useAddress();
  const lines = `${start_line}-${end_line}`;
  const isOpen = get('path') === path && get('lines') === lines;
  return (
    <Link
      href={to({ path, lines })}
      className={className}
      aria-current={isOpen || undefined}
      data-stop={isStop || undefined}
    >
      {children}
    </Link>
  );
}

export function Definitions({ symbols }: { symbols: SymbolView[] }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [count, setCount] = useState(DEFINITIONS_SHOWN);
  const more = symbols.length > count && (
    <Button small look="quiet" onClick={() => setCount(count + 10 * DEFINITIONS_SHOWN)}>
      {common('showMore')}
    </Button>
  );
  return (
    <Section title={t('definitions')} count={symbols.length} action={more}>
      <Card>
        {symbols.slice(0, count).map((symbol, index) => (
          <LinesLink key={index} at={symbol} className={css.entry}>
            <span className={css.line}>
              <code className="truncate spacer">{visible(symbol.text.replaceAll('\t', ' '))}</code>
              <Badge tone="accent">{t(`kind.${symbol.kind}`)}</Badge>
            </span>
            <small className="dim truncate">
              {visible(`${symbol.path}:${symbol.start_line}${symbol.parent ? ` · ${symbol.parent}` : ''}`)}
            </small>
          </LinesLink>
        ))}
      </Card>
    </Section>
  );
}

/** The files come in the order of their best hits. */
export function Hits({ hits, query }: { hits: SearchHit[]; query: string }): ReactNode {
  const t = useT();
  const pattern = useMemo(() => patternOf(query), [query]);
  const files = new Map<string, SearchHit[]>();
  for (const hit of hits) files.set(hit.path, [...(files.get(hit.path) ?? []), hit]);
  return [...files].map(([path, hits]) => {
    const material = hits.every((hit) => hit.material === hits[0]?.material) && hits[0]?.material;
    return (
      <Card key={path} role="group" aria-label={path}>
        <div className={css.file}>
          <PathName path={path} />
          {material && material !== 'code' && <Badge>{t(`only.${material}`)}</Badge>}
        </div>
        {hits.map((hit, index) => (
          <Excerpt key={index} hit={hit} pattern={pattern} />
        ))}
      </Card>
    );
  });
}

function Excerpt({ hit, pattern }: { hit: SearchHit; pattern: RegExp | null }): ReactNode {
  const { text, path } = hit;
  const passage = useMemo(() => {
    const lines = linesOf(text.replace(/^\uFEFF/, '')).map((line) => line.slice(0, LINE_CHARACTERS));
    return { lines, language: languageOf(path) };
  }, [text, path]);
  const runs = useColours(passage);
  const marks = useMemo(() => passage.lines.map((line) => marksIn(line, pattern)), [passage, pattern]);
  const from = bestStart(marks, EXCERPT_LINES);
  return (
    <LinesLink at={hit} className={css.excerpt}>
      {passage.lines.slice(from, from + EXCERPT_LINES).map((line, index) => (
        <span key={index}>
          <span>{hit.start_line + from + index}</span>
          <code>
            <LineText text={line} runs={runs?.[from + index]} marks={marks[from + index]} />
          </code>
        </span>
      ))}
    </LinesLink>
  );
}
