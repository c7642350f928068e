// The source files, each with the names that it defines.

import { MapIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { visible } from '../code/text';
import { useCommon } from '../i18n/common';
import { useCall } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Card, Section } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { useAddress } from './address';
import css from './Memory.module.css';
import { useT } from './messages';
import { FRESH } from './queries';

const FIRST_TOKENS = 4000;

export function CodeMap({ folder }: { folder: string }): ReactNode {
  const [t, common, { to }] = [useT(), useCommon(), useAddress()];
  const [budget, setBudget] = useState(FIRST_TOKENS);
  const map = useCall('index/map', { folder, budget }, FRESH);
  return (
    <div className={css.results}>
      <Loaded from={map} rows={6}>
        {({ files, omitted }) => (
          <Section title={t('codeMap')} count={files.length + omitted}>
            {files.length === 0 && <Empty icon={MapIcon} title={t('emptyMap')} />}
            <Card>
              {files.map(({ path, symbols }) => (
                <Link key={path} href={to({ path, lines: '' })} className={css.entry} data-stop>
                  <span className="truncate">{visible(path)}</span>
                  <small className="dim truncate">{visible(symbols.join(', '))}</small>
                </Link>
              ))}
            </Card>
            {omitted > 0 && (
              <Button className={css.more} onClick={() => setBudget(budget * 2)}>
                {common('showMore')}
              </Button>
            )}
          </Section>
        )}
      </Loaded>
    </div>
  );
}
