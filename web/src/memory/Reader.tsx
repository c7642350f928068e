// The file that the address names, at its lines, with its outline and the tests that cover it.

import { type ReactNode, useState } from 'react';
import { PathName } from '../changes/marks';
import { Content } from '../changes/Preview';
import { visible } from '../code/text';
import { useCommon } from '../i18n/common';
import type { CoveringTest, SymbolView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { useCall } from '../protocol/queries';
import { Button, CopyButton } from '../ui/Button';
import { Section } from '../ui/Page';
import { Loaded } from '../ui/States';
import { OpenInEditor } from '../workspaces/OpenInEditor';
import { type Place, useAddress } from './address';
import { LinesLink } from './Hits';
import css from './Memory.module.css';
import { useT } from './messages';
import { FRESH } from './queries';

const SYMBOLS_SHOWN = 200;

interface Props {
  place: Place;
  /** Asking for an outline would make an index where there is none. */
  isIndexed: boolean;
  close: ReactNode;
}

export function Reader({ place, isIndexed, close }: Props): ReactNode {
  const [t, { get }] = [useT(), useAddress()];
  const path = get('path');
  const [first = 0, last = first] = get('lines').split('-').map(Number);
  const lines: TextProps['lines'] = first >= 1 ? [first, last] : undefined;
  return (
    <section className={css.detail} aria-label={t('reader')}>
      <div className={css.bar}>
        <h2>
          <PathName path={path} />
        </h2>
        <CopyButton text={path} label={t('copyPath')} />
        <OpenInEditor small path={`${place.folder}/${path}`} />
        {close}
      </div>
      <div className={css.reading}>
        <div className={css.column}>
          {place.project ? (
            <Text place={place} path={path} lines={lines} />
          ) : (
            <TextOfChat place={place} path={path} lines={lines} />
          )}
        </div>
        {isIndexed && <Beside folder={place.folder} path={path} />}
      </div>
    </section>
  );
}

interface TextProps {
  place: Place;
  path: string;
  lines?: [number, number];
}

function Text({ place: { of, project }, path, lines }: TextProps): ReactNode {
  return (
    <Loaded from={useCall('file/read', { of, project, path }, FRESH)} rows={6}>
      {(content) => <Content content={content} path={path} lines={lines} isRendered={false} />}
    </Loaded>
  );
}

/** Files are read from the top of a project, and a chat may stand in a folder below that. */
function TextOfChat({ place, path, lines }: TextProps): ReactNode {
  return (
    <Loaded from={useCall('change/list', { of: place.of }, { staleTime: Infinity })} rows={6}>
      {([first]) => {
        const below = `${place.folder}/`.slice((first?.path ?? place.folder).length + 1);
        return <Text place={{ ...place, project: first?.project ?? '' }} path={below + path} lines={lines} />;
      }}
    </Loaded>
  );
}

function Beside({ folder, path }: { folder: string; path: string }): ReactNode {
  const t = useT();
  const outline = useCall('index/outline', { folder, path }, FRESH);
  const tests = useCall('index/tests', { folder, target: path }, FRESH);
  if (tests.error instanceof CallError && tests.error.reason === 'invalid')
    return (
      <div className={css.beside}>
        <p className="dim">{t('notIndexed')}</p>
      </div>
    );
  return (
    <div className={css.beside}>
      <Section title={t('coveredBy')} count={tests.data?.length}>
        <Loaded from={tests} rows={1}>
          {(tests) => <Tests tests={tests} />}
        </Loaded>
      </Section>
      <Section title={t('outline')} count={outline.data?.length}>
        <Loaded from={outline}>{(symbols) => <Outline symbols={symbols} />}</Loaded>
      </Section>
    </div>
  );
}

function Outline({ symbols }: { symbols: SymbolView[] }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [count, setCount] = useState(SYMBOLS_SHOWN);
  if (symbols.length === 0) return <p className="dim">{t('noSymbols')}</p>;
  return (
    <div>
      {symbols.slice(0, count).map((symbol, index) => (
        <LinesLink key={index} at={symbol} isStop={false} className={css.jump}>
          <span className={css.line} title={symbol.text} data-inner={!!symbol.parent || undefined}>
            <code className="truncate spacer">{visible(symbol.name)}</code>
            <small className="dim">{t(`kind.${symbol.kind}`)}</small>
          </span>
        </LinesLink>
      ))}
      {symbols.length > count && (
        <Button small look="quiet" onClick={() => setCount(count + SYMBOLS_SHOWN)}>
          {common('showMore')}
        </Button>
      )}
    </div>
  );
}

function Tests({ tests }: { tests: CoveringTest[] }): ReactNode {
  const t = useT();
  if (tests.length === 0) return <p className="dim">{t('noTests')}</p>;
  return (
    <div>
      {tests.map(({ path, line, names, ties }, index) => (
        <LinesLink
          key={index}
          at={{ path, start_line: line, end_line: line }}
          isStop={false}
          className={css.jump}
        >
          <PathName path={path} />
          <small className="dim truncate" title={names.join('\n')}>
            {ties.map((tie) => t(`tie.${tie}`)).join(' · ')}
          </small>
        </LinesLink>
      ))}
    </div>
  );
}
