// The Pet pane of the settings: on or off, which pet, and more of them.

import { ExternalLink, Upload } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { base64Of } from '../chat/uploads';
import { isDesktop } from '../desktop/shell';
import type { PetSource, PetsView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { useAction } from '../protocol/queries';
import { isPhone } from '../remote/current';
import { Entry } from '../settings/fields';
import { Catalogues } from '../settings/panes/Market';
import { Line, Refused } from '../settings/parts';
import { NOWHERE } from '../status/meters';
import { Button } from '../ui/Button';
import { Switch } from '../ui/Field';
import { Card, Section } from '../ui/Page';
import { Loaded } from '../ui/States';
import { toast } from '../ui/toast';
import { Figure } from './Figure';
import { Offered, Owned } from './Gallery';
import { useT } from './messages';
import css from './Pane.module.css';
import { home, isAtHome, usePets, usePicture } from './shelf';
import { openPopUp } from './window';

/** The daemon's limit, checked here so that nothing is uploaded in vain. */
const MOST_BYTES = 10 << 20;
const PREVIEWED = ['idle', 'working', 'review', 'confirm', 'input', 'done', 'failed'] as const;

export function Pet(): ReactNode {
  const t = useT();
  return (
    <Loaded from={usePets()}>
      {(view) => (
        <>
          <Showing view={view} />
          <Section title={t('yours')}>
            <Owned view={view} />
          </Section>
          <Adding />
          <Offered view={view} />
          {isAtHome && <Catalogues />}
        </>
      )}
    </Loaded>
  );
}

function Showing({ view }: { view: PetsView }): ReactNode {
  const t = useT();
  const picture = usePicture(view.pets.find(({ id }) => id === view.chosen));
  const [moving, setMoving] = useState<string>();
  const popsUp = !isDesktop && !isPhone;
  const popUp = () => openPopUp() || toast.warning(t('blocked'));
  const show = useAction(async (shown: boolean) => {
    await home.call('pet/set', { shown });
    if (shown && popsUp) popUp();
  });
  return (
    <Card>
      <Line title={t('show')} text={t(popsUp ? 'inBrowser' : 'inApp')}>
        {view.shown && popsUp && (
          <Button small icon={ExternalLink} onClick={popUp}>
            {t('openWindow')}
          </Button>
        )}
        <Switch label={t('show')} checked={view.shown} onChange={(shown) => show.mutate(shown)} />
      </Line>
      <div className={css.poses} onPointerLeave={() => setMoving(undefined)}>
        {PREVIEWED.map((pose) => (
          <figure key={pose} onPointerEnter={() => setMoving(pose)}>
            <Figure picture={picture.data} pose={pose} isStill={pose !== moving} />
            <figcaption>{t(pose)}</figcaption>
          </figure>
        ))}
      </div>
    </Card>
  );
}

function Adding(): ReactNode {
  const t = useT();
  const [text, setText] = useState('');
  const input = useRef<HTMLInputElement>(null);
  const sourceOf = async (given: File | string): Promise<PetSource> => {
    if (typeof given === 'string') {
      const typed = given.trim().replace(/^(["'])(.*)\1$/, '$2');
      return typed.includes('://') ? { type: 'url', url: typed } : { type: 'path', path: typed };
    }
    if (given.size > MOST_BYTES) throw new CallError('invalid', t('tooLarge', { name: given.name }));
    return { type: 'upload', name: given.name, base64: await base64Of(given) };
  };
  const add = useAction(
    async (given: File | string) => {
      await home.call('pet/add', { ...NOWHERE, source: await sourceOf(given) });
      if (given === text) setText('');
    },
    { inline: true },
  );
  const onText = (text: string) => {
    add.reset();
    setText(text);
  };
  const below = (
    <>
      <Entry
        label={t('source')}
        placeholder="~/pets/tongs"
        action={t('add')}
        value={text}
        isReady={!!text.trim()}
        busy={add.isPending}
        onText={onText}
        onEnter={() => add.mutate(text)}
        onCancel={() => onText('')}
      />
      <Refused error={add.error} />
    </>
  );
  return (
    <Card>
      <Line title={t('addTitle')} text={t('addText')} below={below}>
        <Button small icon={Upload} onClick={() => input.current?.click()}>
          {t('chooseFile')}
        </Button>
        <input
          ref={input}
          type="file"
          accept="image/png,image/webp,image/gif,image/jpeg,.zip"
          hidden
          onChange={({ target }) => {
            if (target.files?.[0]) add.mutate(target.files[0]);
            target.value = '';
          }}
        />
      </Line>
    </Card>
  );
}
