// The card that casts a spell: its arguments, and what it may then touch.

import { ShieldQuestionMark, WandSparkles } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from '../app/address';
import { visible } from '../code/text';
import { usePhrase } from '../gates/phrases';
import { Arguments } from '../launch/Arguments';
import { useT as useLaunchT } from '../launch/messages';
import { type Request, usePlan } from '../launch/plan';
import { call, newCommand } from '../protocol/client';
import type { SpellView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Dialog } from '../ui/Dialog';
import { Failure } from '../ui/States';
import { Note } from '../ui/Status';
import { withTrust } from '../workspaces/trust';
import { useT } from './messages';
import { Outlook } from './parts';
import { filled, SPELL } from './work';

interface Props {
  spell: SpellView;
  folder: string;
  close: () => void;
}

export function Cast({ spell, folder, close }: Props): ReactNode {
  const [t, launch, phrase] = [useT(), useLaunchT(), usePhrase()];
  const [values, setValues] = useState<Record<string, string>>({});
  const { args, missing } = filled(spell.args, values);
  const request: Request = { folder, workflow: SPELL + spell.name, task: '', repos: [], flags: [], args };
  const plan = usePlan(missing.length === 0 ? request : null, '');
  const cast = useAction(
    async () => {
      const run = await withTrust([folder], () => call('run/start', { ...request, command: newCommand() }));
      if (!run) return;
      close();
      navigate(`/r/${run.id}`);
    },
    { inline: true },
  );
  const button = (
    <Button
      type="submit"
      look="primary"
      icon={WandSparkles}
      disabled={missing.length > 0}
      busy={cast.isPending}
    >
      {t('cast')}
    </Button>
  );
  const error = cast.error ?? plan.error;
  return (
    <Dialog
      wide
      title={t('castTitle', { name: visible(spell.name) })}
      description={spell.description && phrase(spell.description.trim())}
      onClose={close}
      onSubmit={() => missing.length === 0 && !cast.isPending && cast.mutate()}
      actions={button}
    >
      <Arguments
        noFlags
        args={spell.args}
        values={values}
        onChange={(name, value) => {
          cast.reset();
          setValues({ ...values, [name]: value });
        }}
      />
      <Outlook
        preview={plan.data?.preview}
        permissions={spell.permissions}
        warnings={plan.data?.preview?.warnings ?? spell.warnings}
      />
      {plan.data?.preview === null && <Note icon={ShieldQuestionMark}>{launch('needsTrust')}</Note>}
      {error && <Failure error={error} />}
    </Dialog>
  );
}
