// Has the daemon write an export, and says where it is.

import { type ReactNode, useState } from 'react';
import { useFormat } from '../../../i18n/format';
import { call } from '../../../protocol/client';
import { useAction } from '../../../protocol/queries';
import { Button } from '../../../ui/Button';
import { Input, Switch } from '../../../ui/Field';
import { Card, Section } from '../../../ui/Page';
import { Line, Problems, Refused } from '../../parts';
import { useT } from './messages';
import css from './Storage.module.css';

const shellWord = (text: string) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

const reveal = (element: HTMLElement | null) => {
  element?.scrollIntoView({ block: 'center' });
};

export function Exporting(): ReactNode {
  const [t, format] = [useT(), useFormat()];
  const [path, setPath] = useState('');
  const [secrets, setSecrets] = useState(false);
  const exporting = useAction(() => call('data/export', { path: path.trim() || null, secrets }), {
    inline: true,
  });
  const done = exporting.data;
  const action = (
    <Button small busy={exporting.isPending} onClick={() => exporting.mutate()}>
      {t('export')}
    </Button>
  );
  return (
    <Section title={t('exporting')} action={action}>
      <Card>
        <Line
          title={t('where')}
          text={t('where.about')}
          below={
            <>
              <Input
                className={css.path}
                aria-label={t('where')}
                placeholder="~/Downloads"
                value={path}
                onChange={(event) => setPath(event.target.value)}
              />
              <Refused error={exporting.error} />
            </>
          }
        />
        <Line title={t('secrets')} text={t('secrets.about')}>
          <Switch label={t('secrets')} checked={secrets} onChange={setSecrets} />
        </Line>
        {done && (
          <Line
            title={t('exported', { size: format.bytes(done.bytes) })}
            text={
              <div role="status" ref={reveal}>
                {done.withheld.length > 0 && <p>{t('withheld', { count: done.withheld.length })}</p>}
                <p>{t('bringBack')}</p>
                <code>flowsmith import --from {shellWord(done.path)}</code>
              </div>
            }
            below={done.notes.length > 0 && <Problems problems={done.notes} />}
          />
        )}
      </Card>
    </Section>
  );
}
