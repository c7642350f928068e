// The sessions that the person began in their own terminal: all of them, or the one that the address names.

import { Cable, Compass, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { navigate } from '../app/address';
import { useCommon } from '../i18n/common';
import type { OutsideSession } from '../protocol/generated';
import { Aside } from '../settings/parts';
import { Button } from '../ui/Button';
import { Page, Sheet } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { useT } from './messages';
import { LISTED, useOutside } from './queries';
import { keyOf, Rows } from './Rows';
import { Session } from './Session';

export function OutsidePage(): ReactNode {
  const [t, common, listed] = [useT(), useCommon(), useOutside()];
  const wanted = useSearchParams()[0].get('session');
  const session = listed.data?.find((it) => keyOf(it) === wanted);
  if (session) return <Session key={wanted} session={session} />;
  const setUp = (isFirst: boolean) => (
    <Button
      small={!isFirst}
      look={isFirst ? 'primary' : 'plain'}
      icon={Cable}
      onClick={() => navigate('/project')}
    >
      {t('setUp')}
    </Button>
  );
  const show = (all: OutsideSession[]) =>
    all.length === 0 ? (
      <Empty icon={SquareTerminal} title={t('none')} action={setUp(true)}>
        {t('noneText')}
      </Empty>
    ) : (
      <Sheet>
        {wanted && <Empty small icon={Compass} title={t('gone')} />}
        <Rows sessions={all} />
        {all.length === LISTED && <Aside>{t('latestOnly', { count: LISTED })}</Aside>}
      </Sheet>
    );
  return (
    <Page title={common('outside')} actions={!!listed.data?.length && setUp(false)}>
      <Loaded from={listed}>{show}</Loaded>
    </Page>
  );
}
