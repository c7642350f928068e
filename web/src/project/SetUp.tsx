// Wires a project's own agent sessions to Flowsmith, and takes that back. Only a plan that was shown is carried out.

import { Cable, CircleCheck, Info, Unplug } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from '../app/address';
import { visible } from '../code/text';
import { useCommon } from '../i18n/common';
import { call } from '../protocol/client';
import type { WiringChange, WiringView } from '../protocol/generated';
import { refresh, useAction, useAgentName, useCall } from '../protocol/queries';
import { Line } from '../settings/parts';
import { Button } from '../ui/Button';
import { Dialog, show } from '../ui/Dialog';
import { Checkbox } from '../ui/Field';
import { Facts } from '../ui/Figures';
import { Card, Section } from '../ui/Page';
import { Empty, Failure, Loaded } from '../ui/States';
import { Badge, Note } from '../ui/Status';
import { useT } from './messages';
import { Worded } from './parts';
import css from './Project.module.css';

const TONES = { create: 'good', update: 'accent', delete: 'bad' } as const;
/** Files change behind the page's back. */
const FRESH = { refetchOnWindowFocus: true, gcTime: 0 };

export function SetUp({ folder }: { folder: string }): ReactNode {
  const t = useT();
  const [agents, setAgents] = useState<string[]>([]);
  const whole = useCall('wiring/plan', { folder, agents: [], remove: false }, FRESH);
  const plan = useCall(
    'wiring/plan',
    { folder, agents, remove: false },
    { ...FRESH, placeholderData: (last) => last },
  );
  const acting = useAction(
    async (digest: string | null) => {
      try {
        return await (digest
          ? call('wiring/apply', { folder, agents, remove: false, digest })
          : takeBack(folder));
      } finally {
        await refresh('wiring/plan', 'doctor/check');
      }
    },
    { inline: true },
  );
  const isBusy = (removes: boolean) => acting.isPending && (acting.variables === null) === removes;
  const { data: view } = plan;
  const found = whole.data ?? view;
  const actions = (
    <>
      {found?.agents.some(({ wired }) => wired) && (
        <Button
          small
          look="quiet"
          icon={Unplug}
          busy={isBusy(true)}
          disabled={acting.isPending}
          onClick={() => acting.mutate(null)}
        >
          {t('remove')}
        </Button>
      )}
      {!!view?.changes.length && !plan.error && (
        <Button
          small
          look="primary"
          icon={Cable}
          busy={isBusy(false)}
          disabled={acting.isPending || plan.isPlaceholderData}
          onClick={() => acting.mutate(view.digest)}
        >
          {t('apply')}
        </Button>
      )}
    </>
  );
  const outcome = acting.data;
  return (
    <>
      <p className="dim">{t('setUpText')}</p>
      {found && (
        <Section title={t('detected')}>
          <Detected view={found} chosen={agents} onChoose={setAgents} />
        </Section>
      )}
      <Section title={t('willWrite')} count={view?.changes.length} action={actions}>
        {acting.error && <Failure error={acting.error} />}
        {outcome && (
          <div role="status">
            <Note tone="good" icon={CircleCheck}>
              <p>{t(acting.variables ? 'applied' : 'removed', { count: outcome.changes.length })}</p>
              {outcome.notes
                .filter((it) => !view?.notes.includes(it))
                .map((it) => (
                  <Worded key={it} text={it} />
                ))}
            </Note>
          </div>
        )}
        <Loaded from={plan}>{(view) => <Plan view={view} />}</Loaded>
      </Section>
      <Card>
        <Line title={t('gates')} text={t('gatesText')}>
          <Button small onClick={() => navigate('/settings/gates')}>
            {t('gateSettings')}
          </Button>
        </Line>
      </Card>
    </>
  );
}

async function takeBack(folder: string): Promise<WiringView | undefined> {
  const asked = { folder, agents: [], remove: true };
  const view = await call('wiring/plan', asked);
  if (await show<true>((close) => <Removal view={view} close={close} />))
    return call('wiring/apply', { ...asked, digest: view.digest });
}

function Removal({ view, close }: { view: WiringView; close: (agrees?: true) => void }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const button = (
    <Button type="submit" look="danger">
      {common('remove')}
    </Button>
  );
  return (
    <Dialog
      wide
      title={t('removeTitle')}
      description={t('removeText')}
      onClose={() => close()}
      onSubmit={() => close(true)}
      actions={button}
    >
      <div className={css.stack} role="group" aria-label={t('willChange')} tabIndex={0}>
        <Plan view={view} />
      </div>
    </Dialog>
  );
}

interface DetectedProps {
  view: WiringView;
  /** Empty for all of them. */
  chosen: string[];
  onChoose: (agents: string[]) => void;
}

function Detected({ view: { root, command, project, agents }, chosen, onChoose }: DetectedProps): ReactNode {
  const [t, common, nameOf] = [useT(), useCommon(), useAgentName()];
  const ticked = chosen.length > 0 ? chosen : agents.map(({ id }) => id);
  const none = <span className="dim">{t('noneFound')}</span>;
  const boxes = agents.map(({ id, wired, installed }) => (
    <span key={id} className={css.agent}>
      <Checkbox
        label={nameOf(id)}
        checked={ticked.includes(id)}
        disabled={ticked.length === 1 && ticked[0] === id}
        onChange={(isOn) => onChoose(isOn ? [...ticked, id] : ticked.filter((it) => it !== id))}
      />
      {wired && <Badge tone="good">{t('wired')}</Badge>}
      {!installed && <Badge>{t('notInstalled')}</Badge>}
    </span>
  ));
  const checks = project.checks.map((it, at) => (
    <code key={at} className={css.check}>
      {visible(it)}
    </code>
  ));
  return (
    <Card>
      <Facts
        facts={[
          [t('folder'), <code>{visible(root)}</code>],
          [t('languages'), project.languages.join(', ') || none],
          [t('docs'), common('files', { count: project.docs })],
          [t('tests'), common('files', { count: project.tests })],
          [t('checks'), checks.length > 0 ? checks : <span className="dim">{t('noChecks')}</span>],
          [t('starts'), <code>{visible(command)}</code>],
          [t('agents'), boxes.length > 0 ? boxes : none],
        ]}
      />
    </Card>
  );
}

function Plan({ view }: { view: WiringView }): ReactNode {
  const t = useT();
  const { changes, migrates, learnings, notes } = view;
  const coming = learnings ? learnings.added + learnings.updated : 0;
  const remarks = [
    ...(migrates.length > 0 ? [t('migrates', { names: migrates.join(', ') })] : []),
    ...(coming > 0 ? [t('learnings', { count: coming })] : []),
    ...notes,
  ];
  return (
    <>
      {remarks.length > 0 && (
        <Note icon={Info}>
          {remarks.map((it, at) => (
            <Worded key={at} text={it} />
          ))}
        </Note>
      )}
      <Card>
        {changes.length === 0 && <Empty small icon={CircleCheck} title={t('nothingToWrite')} />}
        {batches(changes).map(([name, batch]) => (
          <Batch key={batch[0].path} name={name} batch={batch} />
        ))}
      </Card>
    </>
  );
}

type Alike = [WiringChange, ...WiringChange[]];

/** Files under one folder that change in one way, as skills do, share a line and so bury no other. */
function batches(changes: WiringChange[]): [name: string, batch: Alike][] {
  const all = new Map<string, [string, Alike]>();
  for (const change of changes) {
    const { path, action, agents, parts, target } = change;
    const folder = /^[^/]+\/[^/]+\//.exec(path)?.[0] ?? path;
    const key = JSON.stringify([folder, action, agents, parts, target]);
    if (!all.get(key)?.[1].push(change)) all.set(key, [folder, [change]]);
  }
  return [...all.values()].map(([folder, batch]) => [batch.length > 1 ? folder : batch[0].path, batch]);
}

function Batch({ name, batch }: { name: string; batch: Alike }): ReactNode {
  const [t, nameOf] = [useT(), useAgentName()];
  const [{ action, agents, parts, target }] = batch;
  const text = (
    <>
      <Worded text={[parts.join('; '), agents.map(nameOf).join(', ')].filter(Boolean).join(' · ')} />
      {batch.length > 1 && (
        <code>{batch.map(({ path }) => visible(path.slice(name.length))).join(', ')}</code>
      )}
      {target && <p>{t('linksTo', { target: visible(target) })}</p>}
    </>
  );
  const marks = name.startsWith('/') && <Badge tone="warn">{t('outsideProject')}</Badge>;
  return (
    <Line title={visible(name)} marks={marks} text={text}>
      <Badge tone={TONES[action]}>{t(`action.${action}`)}</Badge>
    </Line>
  );
}
