// What the doctor finds in this installation, with remedies. A fix first says what it will do.

import { CircleCheck, CircleHelp, CircleMinus, CircleX, TriangleAlert, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../protocol/client';
import type { Component, DoctorFinding, Health } from '../protocol/generated';
import { useAction, useCall } from '../protocol/queries';
import { Aside, Line } from '../settings/parts';
import { Button } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Card, Section } from '../ui/Page';
import { Empty, Failure, Loaded } from '../ui/States';
import { Badge } from '../ui/Status';
import { useT } from './messages';
import { Done, LookAgain, Worded } from './parts';
import css from './Project.module.css';

/** The worst first. */
const LOOKS = {
  failed: [CircleX, 'bad'],
  warning: [TriangleAlert, 'warn'],
  unknown: [CircleHelp, 'neutral'],
  ok: [CircleCheck, 'good'],
  skipped: [CircleMinus, 'neutral'],
} as const satisfies Record<Health, unknown>;
const CURES: Partial<Record<Component, 'protect' | 'index' | 'model' | 'rewire' | 'processes'>> = {
  disk: 'protect',
  databases: 'index',
  index: 'index',
  model: 'model',
  hooks: 'rewire',
  mcp: 'rewire',
  processes: 'processes',
};
const LOOK = { components: [], fix: false, kill_zombies: false };

const rank = ({ status }: DoctorFinding) => Object.keys(LOOKS).indexOf(status);
const isFine = ({ status }: DoctorFinding) => status === 'ok' || status === 'skipped';

export function Doctor({ folder }: { folder: string | null }): ReactNode {
  const t = useT();
  // It starts each agent's program, so a return to the tab does not ask again at once.
  const checked = useCall('doctor/check', { ...LOOK, folder }, { staleTime: 60_000 });
  const all = checked.data?.findings ?? [];
  const fixing = useAction(
    async ({ component, treatment }: DoctorFinding) => {
      const [fix, kill_zombies] = [treatment === 'fix', treatment === 'kill-zombies'];
      const { mended } = await call('doctor/check', { folder, components: [component], fix, kill_zombies });
      await checked.refetch();
      return mended;
    },
    { inline: true },
  );
  const offer = async (finding: DoctorFinding) => {
    const { component, treatment } = finding;
    // The daemon treats a component as a whole.
    const treated = all.filter((it) => it.component === component && it.treatment === treatment);
    const text = (
      <div className={css.stack}>
        {treated.map(({ seen }, at) => (
          <Worded key={at} text={seen} />
        ))}
        <p className={css.cure}>{t(`cure.${CURES[component] ?? 'other'}`)}</p>
      </div>
    );
    const title = t('fixTitle', { name: t(`part.${component}`) });
    if (await confirm({ title, text, action: t('fix'), danger: treatment === 'kill-zombies' }))
      fixing.mutate(finding);
  };
  const line = (finding: DoctorFinding, at: number) => {
    const { component, status, seen, remedy, treatment } = finding;
    const [icon, tone] = LOOKS[status];
    const badge = (
      <Badge icon={icon} tone={tone}>
        {t(`health.${status}`)}
      </Badge>
    );
    const text = (
      <>
        <Worded text={seen} />
        {remedy && (
          <div className={css.cure}>
            <Worded text={remedy} />
          </div>
        )}
      </>
    );
    return (
      <Line key={at} title={t(`part.${component}`)} marks={badge} text={text}>
        {treatment && treatment !== 'install' && (
          <Button
            small
            icon={Wrench}
            busy={fixing.isPending && fixing.variables === finding}
            disabled={fixing.isPending}
            onClick={() => void offer(finding)}
            data-stop
          >
            {t('fix')}…
          </Button>
        )}
      </Line>
    );
  };
  const troubles = all.filter((it) => !isFine(it)).sort((a, b) => rank(a) - rank(b));
  return (
    <>
      <p className="dim">{t('doctorText')}</p>
      <Section title={t('needsCare')} count={troubles.length} action={<LookAgain at={checked} />}>
        {fixing.error && <Failure error={fixing.error} />}
        <Done mended={fixing.data} />
        <Loaded from={checked} rows={6}>
          {() => (
            <Card>
              {troubles.length === 0 && <Empty small icon={CircleCheck} title={t('allWell')} />}
              {troubles.map(line)}
            </Card>
          )}
        </Loaded>
      </Section>
      {all.some(isFine) && (
        <Section title={t('theRest')}>
          <Card>{all.filter(isFine).map(line)}</Card>
          {!folder && <Aside>{t('noProjectChecked')}</Aside>}
        </Section>
      )}
    </>
  );
}
