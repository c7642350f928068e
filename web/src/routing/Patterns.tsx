// The kinds of task that a project has seen, and the ways to tidy and move them.

import { ArrowLeftRight, CircleCheck, Combine } from 'lucide-react';
import type { ReactNode } from 'react';
import { visible } from '../code/text';
import { call } from '../protocol/client';
import type { RoutePattern } from '../protocol/generated';
import { refresh, useAction, useAgentName, useCall } from '../protocol/queries';
import { Line, Rows } from '../settings/parts';
import { Button } from '../ui/Button';
import { askText, confirm } from '../ui/Dialog';
import { Menu, MenuItem } from '../ui/Menu';
import { Section } from '../ui/Page';
import { Empty, Failure, Loaded } from '../ui/States';
import { Ago, Badge, Note } from '../ui/Status';
import { useT } from './messages';

export const oneLine = (task: string): string => visible(task.replace(/\s+/g, ' '));

export function Patterns({ folder }: { folder: string }): ReactNode {
  const t = useT();
  const patterns = useCall('route/patterns', { folder }, { refetchOnWindowFocus: true });
  const acting = useAction(
    async (act: () => Promise<string>) => {
      const outcome = await act();
      await refresh('route/patterns', 'route/stats');
      return outcome;
    },
    { inline: true },
  );
  const consolidate = async () => {
    if (await confirm({ title: t('consolidateTitle'), text: t('consolidateText'), action: t('consolidate') }))
      acting.mutate(async () => t('consolidated', { ...(await call('route/consolidate', { folder })) }));
  };
  const transfer = async (way: 'from' | 'to') => {
    const path = await askText({ title: t(`${way}Title`), label: t('path'), action: t('copy') });
    if (!path) return;
    acting.mutate(async () =>
      t('transferred', { ...(await call('route/transfer', { folder, [way]: path })) }),
    );
  };
  const isEmpty = !patterns.data?.length;
  const actions = (
    <>
      <Button
        small
        look="quiet"
        icon={Combine}
        disabled={isEmpty || acting.isPending}
        onClick={() => void consolidate()}
      >
        {t('consolidate')}
      </Button>
      <Menu
        trigger={
          <Button small look="quiet" icon={ArrowLeftRight} busy={acting.isPending}>
            {t('transfer')}
          </Button>
        }
      >
        <MenuItem onSelect={() => void transfer('from')}>{t('from')}</MenuItem>
        <MenuItem disabled={isEmpty} onSelect={() => void transfer('to')}>
          {t('to')}
        </MenuItem>
      </Menu>
    </>
  );
  return (
    <Section title={t('patterns')} count={patterns.data?.length} action={actions}>
      {acting.error && <Failure error={acting.error} />}
      {acting.data && (
        <div role="status">
          <Note tone="good" icon={CircleCheck}>
            {acting.data}
          </Note>
        </div>
      )}
      <Loaded from={patterns}>
        {(all) => (
          <Rows items={[...all.entries()]} empty={<Empty small title={t('noPatterns')} />}>
            {([at, it]) => <Pattern key={at} pattern={it} />}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

function Pattern({ pattern: { task, role, taught, results, at } }: { pattern: RoutePattern }): ReactNode {
  const [t, nameOf] = [useT(), useAgentName()];
  const rounded = (count: number) => Math.round(count * 10) / 10;
  const facts = results.map(({ agent, size, successes, failures }) =>
    t('result', {
      who: nameOf(agent) + (size ? ` (${t(`size.${size}`)})` : ''),
      good: rounded(successes),
      all: rounded(successes + failures),
    }),
  );
  const text = (
    <>
      {[t(taught ? 'taught' : 'guessed'), ...facts].join(' · ')} · <Ago at={at} />
    </>
  );
  return (
    <Line title={oneLine(task)} text={text}>
      <Badge tone={taught ? 'accent' : 'neutral'}>{t(`role.${role}`)}</Badge>
    </Line>
  );
}
