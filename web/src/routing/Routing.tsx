// A project's routing: how each agent has done, what is passed over or pinned, a trial, and what has been learned.

import { ChartNoAxesGantt, Pin, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFormat } from '../i18n/format';
import type { RoutingView, TaskOutcome, Trajectory } from '../protocol/generated';
import { useAgentName, useCall } from '../protocol/queries';
import { Aside, Line } from '../settings/parts';
import { Card, Section } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Ago, Badge, Note, type Tone } from '../ui/Status';
import { useT } from './messages';
import { oneLine, Patterns } from './Patterns';
import { Plot } from './Plot';
import { Trial } from './Trial';

const RECENT_SHOWN = 10;
const BREAKER_TONES = { closed: 'neutral', open: 'bad', 'half-open': 'warn' } as const;
const OUTCOME_TONES: Record<TaskOutcome, Tone> = {
  approved: 'good',
  verified: 'good',
  reported: 'good',
  failed: 'bad',
  discarded: 'bad',
  undone: 'bad',
  unverified: 'neutral',
  interrupted: 'neutral',
};

export function Routing({ folder }: { folder: string }): ReactNode {
  const t = useT();
  const stats = useCall('route/stats', { folder }, { refetchOnWindowFocus: true });
  const view = stats.data;
  return (
    <>
      <p className="dim">{t('about')}</p>
      <Section title={t('results')}>
        {view?.parts.learn === false && (
          <Note tone="warn" icon={TriangleAlert}>
            {t('notLearning')}
          </Note>
        )}
        <Loaded from={stats}>
          {({ agents }) =>
            agents.length > 0 ? (
              <Plot agents={agents} />
            ) : (
              <Card>
                <Empty small icon={ChartNoAxesGantt} title={t('noTasks')} />
              </Card>
            )
          }
        </Loaded>
      </Section>
      <Trial folder={folder} />
      {view && <Rules view={view} />}
      <Patterns folder={folder} />
      {!!view?.recent.length && (
        <Section title={t('recent')}>
          <Card>
            {view.recent.slice(0, RECENT_SHOWN).map((it) => (
              <Task key={it.source} task={it} />
            ))}
          </Card>
        </Section>
      )}
    </>
  );
}

function Rules({ view: { breakers, pins, parts } }: { view: RoutingView }): ReactNode {
  const [t, format, nameOf] = [useT(), useFormat(), useAgentName()];
  return (
    <Section title={t('rules')}>
      <Card>
        {breakers.length + pins.length === 0 && <Empty small title={t('noRules')} />}
        {breakers.map(({ agent, size, state, failures, until }) => (
          <Line
            key={`${agent} ${size}`}
            title={[nameOf(agent), size && t(`size.${size}`)].filter(Boolean).join(' · ')}
            text={[
              t('inARow', { count: failures }),
              state === 'open' && until && t('until', { at: format.moment(until) }),
            ]
              .filter(Boolean)
              .join(' · ')}
          >
            <Badge tone={BREAKER_TONES[state]}>{t(`breaker.${state}`)}</Badge>
          </Line>
        ))}
        {pins.map(({ role, agent, size, model }) => (
          <Line
            key={role}
            title={t(`role.${role}`)}
            text={[agent && nameOf(agent), size && t(`size.${size}`), model].filter(Boolean).join(' · ')}
          >
            <Badge icon={Pin}>{t('pinned')}</Badge>
          </Line>
        ))}
      </Card>
      <Aside>
        {t(parts.breaker ? 'breakerText' : 'breakerOff')} {t('pinsText')}
      </Aside>
    </Section>
  );
}

function Task({ task: { task, role, agent, model, outcome, usd, at } }: { task: Trajectory }): ReactNode {
  const [t, format, nameOf] = [useT(), useFormat(), useAgentName()];
  const facts = [t(`role.${role}`), nameOf(agent), model, usd !== null && format.usd(usd)];
  const text = (
    <>
      {facts.filter(Boolean).join(' · ')} · <Ago at={at} />
    </>
  );
  return (
    <Line title={oneLine(task)} text={text}>
      <Badge tone={OUTCOME_TONES[outcome]}>{t(`outcome.${outcome}`)}</Badge>
    </Line>
  );
}
