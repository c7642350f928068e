// A box to ask who would take a task, and to correct the role. It starts no agent.

import { CircleCheck, GraduationCap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common';
import { call } from '../protocol/client';
import type { Route, TaskRole } from '../protocol/generated';
import { refresh, useAction, useAgentName } from '../protocol/queries';
import { Entry } from '../settings/fields';
import { Button } from '../ui/Button';
import { Facts } from '../ui/Figures';
import { Menu, MenuItem } from '../ui/Menu';
import { Card, Section } from '../ui/Page';
import { Failure } from '../ui/States';
import { Badge } from '../ui/Status';
import { useT } from './messages';
import { percent } from './Plot';
import css from './Routing.module.css';

const ROLES: TaskRole[] = [
  'architect',
  'coder',
  'tester',
  'reviewer',
  'researcher',
  'security-auditor',
  'database-dev',
  'frontend-dev',
  'cicd-engineer',
  'coordinator',
];

export function Trial({ folder }: { folder: string }): ReactNode {
  const [t, common, nameOf] = [useT(), useCommon(), useAgentName()];
  const [text, setText] = useState('');
  // It stays while a correction is learned, so that its button keeps the focus.
  const [route, setRoute] = useState<Route>();
  const asking = useAction(
    async ({ task, role }: { task: string; role?: TaskRole }) => {
      setRoute(
        await (role
          ? call('route/learn', { folder, task, role, failed: false })
          : call('route/ask', { folder, task })),
      );
      if (role) await refresh('route/patterns', 'route/stats');
    },
    { inline: true },
  );
  const [task, taught] = [text.trim(), asking.isSuccess && asking.variables.role];
  const others = (route?.alternatives ?? [])
    .filter(({ confidence }) => confidence >= 0.01)
    .map(({ role, confidence }) => `${t(`role.${role}`)} ${percent(confidence)}`);
  const correct = (
    <Menu
      align="start"
      trigger={
        <Button small icon={GraduationCap}>
          {t('correct')}
        </Button>
      }
    >
      {ROLES.map((role) => (
        <MenuItem key={role} onSelect={() => asking.mutate({ task, role })}>
          {t(`role.${role}`)}
        </MenuItem>
      ))}
    </Menu>
  );
  return (
    <Section title={t('trial')}>
      <Entry
        label={t('task')}
        placeholder={t('taskExample')}
        action={t('ask')}
        value={text}
        isReady={task !== ''}
        busy={asking.isPending}
        onText={(next) => {
          // An answer is about the task that it was asked for.
          asking.reset();
          setRoute(undefined);
          setText(next);
        }}
        onEnter={() => asking.mutate({ task })}
      />
      {asking.error && <Failure error={asking.error} />}
      <div role="status" className={css.answer}>
        {route && (
          <Card>
            <Facts
              facts={[
                [
                  t('role'),
                  <>
                    <strong>{t(`role.${route.role}`)}</strong>
                    <span className="dim">{t('sure', { share: percent(route.confidence) })}</span>
                    {!route.embedded && <Badge>{t('byWords')}</Badge>}
                    {taught && (
                      <Badge tone="good" icon={CircleCheck}>
                        {t('learned', { role: t(`role.${taught}`) })}
                      </Badge>
                    )}
                    <span className="spacer" />
                    {correct}
                  </>,
                ],
                [t('others'), others.join(' · ') || t('noOthers')],
                [common('agent'), route.agent ? nameOf(route.agent) : t('noAgent')],
                [
                  common('model'),
                  [t(`size.${route.size}`), route.model, route.effort].filter(Boolean).join(' · '),
                ],
                [t('why'), route.reason],
              ]}
            />
          </Card>
        )}
      </div>
    </Section>
  );
}
