// Makes a code, and shows it until a device has taken it or it has expired.

import { CircleCheck, Clock, QrCode } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { create } from 'zustand';
import css from '../../../hosts/hosts.module.css';
import { Qr } from '../../../hosts/Qr';
import { useFormat, useSeconds } from '../../../i18n/format';
import type { RemoteView, Rights } from '../../../protocol/generated';
import { useAction } from '../../../protocol/queries';
import { Button } from '../../../ui/Button';
import { Card, Section } from '../../../ui/Page';
import { Note } from '../../../ui/Status';
import { Aside, Line, Refused } from '../../parts';
import { type Code, endCode, makeCode, useCode } from './code';
import { useT } from './messages';
import { Copyable, RightsPicker } from './parts';

/** It lasts as long as the code that it was chosen for. */
const useChosen = create<Rights>(() => 'full');

export function Pairing({ view }: { view: RemoteView }): ReactNode {
  const [t, rights, { code }] = [useT(), useChosen(), useCode()];
  const making = useAction(makeCode, { inline: true });
  const { lan, ssh, relay } = view.settings;
  const hasRoute = lan || !!ssh || !!relay;
  const takenBy = view.devices.find(({ invitation }) => invitation === code?.id)?.name;
  // The code stays spent when that device is revoked.
  useEffect(() => {
    if (code && takenBy && code.takenBy !== takenBy) useCode.setState({ code: { ...code, takenBy } });
  }, [code, takenBy]);
  const choose = (next: Rights) => {
    useChosen.setState(next, true);
    if (code && !code.takenBy) making.mutate(next);
  };
  const below = (
    <>
      <Refused error={making.error} />
      {code?.takenBy ? (
        <Note tone="good" icon={CircleCheck}>
          <span role="status">{t('paired', { name: code.takenBy })}</span>
        </Note>
      ) : (
        code && <Shown code={code} />
      )}
    </>
  );
  return (
    <Section title={t('pairing')}>
      <Card>
        <Line title={t('pair')} text={t(hasRoute ? `may.${rights}` : 'noRoute')} below={below}>
          <RightsPicker label={t('newRights')} value={rights} onChange={choose} disabled={!hasRoute} />
          <Button
            look={code ? 'plain' : 'primary'}
            icon={QrCode}
            aria-label={t(code ? 'newCode' : 'showCode')}
            disabled={!hasRoute}
            busy={making.isPending}
            onClick={() => making.mutate(rights)}
          >
            <span className="wide-only">{t(code ? 'newCode' : 'showCode')}</span>
          </Button>
        </Line>
      </Card>
    </Section>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

function Shown({ code }: { code: Code }): ReactNode {
  const [t, format] = [useT(), useFormat()];
  const left = code.endsAt - useSeconds();
  const ending = useAction(endCode);
  if (left <= 0) return <Note icon={Clock}>{t('expired')}</Note>;
  return (
    <div ref={reveal} className={css.code}>
      <Qr rows={code.qr} label={t('qr')} />
      <div>
        <p>{t(code.link ? 'scan' : 'scanInApp')}</p>
        {code.link && <Copyable label={t('link')} text={code.link} />}
        <p>{t('paste')}</p>
        <Copyable label={t('code')} text={code.code} />
        <Aside>
          {t('secret')}{' '}
          <span role="timer" className="figures">
            {t('expires', { left: format.duration(left - (left % 1000)) })}
          </span>
        </Aside>
        <div>
          <Button small busy={ending.isPending} onClick={() => ending.mutate()}>
            {t('endCode')}
          </Button>
        </div>
      </div>
    </div>
  );
}
