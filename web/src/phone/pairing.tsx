// The three ways to give the app a code, and the question before it pairs.

import { ClipboardPaste, Image, ScanLine, TriangleAlert } from 'lucide-react';
import { lazy, type ReactNode, useRef } from 'react';
import { paste } from '../hosts/actions';
import { useWords } from '../hosts/words';
import { useAction } from '../protocol/queries';
import { type Code, parseCode } from '../remote/code';
import { addHost, switchHost, useHosts } from '../remote/hosts';
import { Button } from '../ui/Button';
import { Dialog, show } from '../ui/Dialog';
import { Failure } from '../ui/States';
import { Note } from '../ui/Status';
import { showError, toast } from '../ui/toast';
import { isApple, isInstalled } from './install';
import { t, useT } from './messages';
import css from './Phone.module.css';

const Scanner = lazy(async () => ({ default: (await import('./Scanner')).Scanner }));

/** Anyone can send a link or hang up a QR code, so the person sees where it leads first. */
export function offer(text: string): Promise<void> {
  return show((close) => <Offer text={text} close={close} />);
}

function read(text: string): Code | Error {
  try {
    return parseCode(text);
  } catch (error) {
    return error as Error;
  }
}

function Offer({ text, close }: { text: string; close: () => void }): ReactNode {
  const [t, words, code, hosts] = [useT(), useWords(), read(text), useHosts((it) => it.hosts)];
  const pairing = useAction(async () => switchHost((await addHost(text)).key), { inline: true });
  if (code instanceof Error) {
    return (
      <Dialog title={t('cannotPair')} onClose={() => close()}>
        <Failure error={code} />
      </Dialog>
    );
  }
  const hasNamesake = hosts.some(({ key, name }) => name === code.name && key !== code.key);
  const isBusy = pairing.isPending || pairing.isSuccess;
  const button = (
    <Button type="submit" look="primary" busy={isBusy}>
      {words('pair')}
    </Button>
  );
  return (
    <Dialog
      title={t('pairWith', { name: code.name })}
      description={t('pairText')}
      onClose={() => close()}
      onSubmit={() => isBusy || pairing.mutate()}
      actions={button}
    >
      <dl className={css.facts}>
        {code.addresses.length > 0 && <dt>{t('addresses')}</dt>}
        {code.addresses.length > 0 && <dd>{code.addresses.map((it) => new URL(it).host).join(', ')}</dd>}
        {code.relay && <dt>{t('relay')}</dt>}
        {code.relay && <dd>{new URL(code.relay).host}</dd>}
        <dt>{t('key')}</dt>
        <dd className="mono">{code.key}</dd>
      </dl>
      {hasNamesake && (
        <Note tone="warn" icon={TriangleAlert}>
          {t('namesake')}
        </Note>
      )}
      {isApple && !isInstalled && isSecureContext && <Note>{t('installFirst')}</Note>}
      {pairing.error && <Failure error={pairing.error} />}
    </Dialog>
  );
}

async function scan(): Promise<void> {
  const text = await show<string>((close) => <Scanner close={close} />);
  if (text) await offer(text);
}

async function pasteCode(): Promise<void> {
  const host = await paste();
  if (host) switchHost(host.key);
}

async function readPhoto(file: File): Promise<void> {
  const text = await (await import('./qr')).inPhoto(file);
  if (text) void offer(text);
  else toast.error(t('noCode'), { description: t('noCodeText'), duration: 10_000 });
}

export function WaysToPair(): ReactNode {
  const [t, reading] = [useT(), useAction(readPhoto)];
  const chooser = useRef<HTMLInputElement>(null);
  const hasCamera = 'mediaDevices' in navigator;
  return (
    <div className={css.ways}>
      {hasCamera && (
        <Button look="primary" icon={ScanLine} onClick={() => void scan().catch(showError)}>
          {t('scan')}
        </Button>
      )}
      <Button
        look={hasCamera ? 'plain' : 'primary'}
        icon={Image}
        busy={reading.isPending}
        onClick={() => chooser.current?.click()}
      >
        {t('photo')}
      </Button>
      <Button icon={ClipboardPaste} onClick={() => void pasteCode()}>
        {t('paste')}
      </Button>
      <input
        ref={chooser}
        type="file"
        accept="image/*"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) reading.mutate(target.files[0]);
          target.value = '';
        }}
      />
    </div>
  );
}
