// What the home folder holds, cleaning it up, and exporting it.

import type { ReactNode } from 'react';
import { useFormat } from '../../../i18n/format';
import type { DataPart } from '../../../protocol/generated';
import { useCall } from '../../../protocol/queries';
import { Card, Section } from '../../../ui/Page';
import { Loaded } from '../../../ui/States';
import { Cleaning } from './Cleaning';
import { Exporting } from './Exporting';
import { useT } from './messages';
import css from './Storage.module.css';

export function Storage(): ReactNode {
  const t = useT();
  const usage = useCall('data/usage', {}, { gcTime: 0 });
  return (
    <>
      <Section title={t('sizes')}>
        <Loaded from={usage}>{(parts) => <Sizes parts={parts} />}</Loaded>
      </Section>
      <Cleaning />
      <Exporting />
    </>
  );
}

function Sizes({ parts }: { parts: DataPart[] }): ReactNode {
  const [t, format] = [useT(), useFormat()];
  const total = parts.reduce((sum, it) => sum + it.bytes, 0);
  return (
    <Card>
      <table className={css.sizes} aria-label={t('sizes')}>
        <tbody>
          {parts.map(({ kind, bytes }) => (
            <tr key={kind}>
              <th scope="row">{t(kind)}</th>
              <td className={css.share} aria-hidden>
                <div style={{ width: `${(100 * bytes) / Math.max(total, 1)}%` }} />
              </td>
              <td>{format.bytes(bytes)}</td>
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row">{t('total')}</th>
            <td aria-hidden />
            <td>{format.bytes(total)}</td>
          </tr>
        </tfoot>
      </table>
    </Card>
  );
}
