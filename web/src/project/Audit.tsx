// What makes a project hard for agents. A fix first shows its diff, and a task only fills in the launch card.

import { Cable, CircleCheck, Play, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '../app/address';
import { Patch } from '../code/Patch';
import { visible } from '../code/text';
import { launchRun } from '../launch/launch';
import { call } from '../protocol/client';
import type { AuditFinding, AuditRepair } from '../protocol/generated';
import { refresh, useAction, useCall } from '../protocol/queries';
import { Line, Problems, Rows } from '../settings/parts';
import { Button, CopyButton } from '../ui/Button';
import { Dialog, show } from '../ui/Dialog';
import { Card, Section } from '../ui/Page';
import { Empty, Failure, Loaded } from '../ui/States';
import { Badge } from '../ui/Status';
import { useT } from './messages';
import { Done, LookAgain, Worded } from './parts';
import css from './Project.module.css';

const TONES = { high: 'bad', medium: 'warn', low: 'neutral' } as const;

/** `setUp` is the address of the project's set-up. */
export function Audit({ folder, setUp }: { folder: string; setUp: string }): ReactNode {
  const t = useT();
  const audit = useCall('audit/list', { folder });
  const fixing = useAction(
    async ({ id, shown }: { id: string; shown: string }) => {
      try {
        return (await call('audit/fix', { folder, ids: [id], shown })).mended;
      } finally {
        await refresh('audit/list', 'doctor/check');
      }
    },
    { inline: true },
  );
  const offer = async (id: string, repair: AuditRepair) => {
    if (await show<true>((close) => <Repair repair={repair} close={close} />))
      fixing.mutate({ id, shown: repair.diff });
  };
  const line = ({ id, severity, title, why, details, fix, task, command }: AuditFinding) => {
    const below = (
      <>
        {details.length > 0 && <pre className={css.details}>{details.map(visible).join('\n')}</pre>}
        {(fix ?? task ?? command) && (
          <div className={css.buttons}>
            {fix && (
              <Button
                small
                icon={Wrench}
                busy={fixing.isPending && fixing.variables.id === id}
                disabled={fixing.isPending}
                onClick={() => void offer(id, fix)}
                data-stop
              >
                {t('fix')}…
              </Button>
            )}
            {task && (
              <Button
                small
                icon={Play}
                onClick={() => void launchRun({ folder: audit.data?.folder, task })}
                data-stop
              >
                {t('inRun')}…
              </Button>
            )}
            {command === 'flowsmith init' ? (
              <Button small icon={Cable} onClick={() => navigate(setUp)} data-stop>
                {t('toSetUp')}
              </Button>
            ) : (
              command && (
                <>
                  <code>{visible(command)}</code>
                  <CopyButton text={command} />
                </>
              )
            )}
          </div>
        )}
      </>
    );
    const badge = <Badge tone={TONES[severity]}>{t(`severity.${severity}`)}</Badge>;
    return <Line key={id} title={visible(title)} marks={badge} text={<Worded text={why} />} below={below} />;
  };
  return (
    <>
      <p className="dim">{t('auditText')}</p>
      <Section title={t('findings')} count={audit.data?.findings.length} action={<LookAgain at={audit} />}>
        {fixing.error && <Failure error={fixing.error} />}
        <Done mended={fixing.data} />
        <Loaded from={audit} rows={6}>
          {({ findings, unchecked }) => (
            <>
              <Problems problems={unchecked} />
              <Rows items={findings} empty={<Empty small icon={CircleCheck} title={t('noFindings')} />}>
                {line}
              </Rows>
            </>
          )}
        </Loaded>
      </Section>
    </>
  );
}

function Repair({ repair, close }: { repair: AuditRepair; close: (agrees?: true) => void }): ReactNode {
  const t = useT();
  const button = (
    <Button type="submit" look="primary">
      {t('fix')}
    </Button>
  );
  return (
    <Dialog
      wide={!!repair.diff}
      title={visible(repair.action)}
      description={t(repair.diff ? 'changesThis' : 'changesNoFile')}
      onClose={() => close()}
      onSubmit={() => close(true)}
      actions={button}
    >
      {repair.diff && (
        <Card>
          <Patch text={repair.diff} />
        </Card>
      )}
    </Dialog>
  );
}
