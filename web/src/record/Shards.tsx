// The shards of read-only work: which are ticked off, and each conclusion with its anchor.

import type { ReactNode } from 'react';
import { Ticked } from '../gates/Prose';
import { useCommon } from '../i18n/common';
import type { Shard, ShardConclusion } from '../protocol/generated';
import { Fold } from '../ui/Fold';
import { Card, Section } from '../ui/Page';
import { Badge, StatusIcon } from '../ui/Status';
import { useT } from './messages';
import { Codes, Details } from './parts';
import css from './Record.module.css';

export function Shards({ shards }: { shards: Shard[] }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  if (shards.length === 0) return null;
  const done = shards.filter(({ is_ticked }) => is_ticked).length;
  const facts = <span className={css.aside}>{t('ticked', { done, total: shards.length })}</span>;
  return (
    <Section title={t('shards')} action={facts}>
      <Card>
        {shards.map(({ id, title, paths, files, is_ticked, conclusions, leads }) => (
          <Fold
            key={id}
            row
            lead={<StatusIcon status={is_ticked ? 'done' : 'pending'} />}
            title={<Ticked text={title || id} />}
            marks={
              <span className={css.aside}>
                {common('files', { count: files })}
                {is_ticked && ` · ${t('conclusions', { count: conclusions.length })}`}
              </span>
            }
          >
            {conclusions.length > 0 && (
              <ul className={css.bullets}>
                {conclusions.map((it, index) => (
                  <Conclusion key={index} conclusion={it} />
                ))}
              </ul>
            )}
            <Details
              of={[
                [t('covers'), { codes: paths }],
                [t('leads'), leads],
              ]}
            />
          </Fold>
        ))}
      </Card>
    </Section>
  );
}

function Conclusion({ conclusion: { text, anchor, is_guess } }: { conclusion: ShardConclusion }): ReactNode {
  const t = useT();
  return (
    <li>
      <Ticked text={text} />{' '}
      {/^https?:\/\//i.test(anchor) ? (
        <a className={css.address} href={anchor} target="_blank" rel="noopener noreferrer">
          {anchor}
        </a>
      ) : (
        anchor && <Codes items={[anchor]} />
      )}{' '}
      {is_guess && <Badge tone="warn">{t('guess')}</Badge>}
    </li>
  );
}
