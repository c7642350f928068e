// How devices reach this machine, the code that pairs one, and those that are paired.

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { add } from '../../../hosts/actions';
import { useT as useHostWords } from '../../../hosts/messages';
import { link } from '../../../protocol/client';
import type { Change, RemoteView } from '../../../protocol/generated';
import { type Start, useWatch } from '../../../protocol/watches';
import { Button } from '../../../ui/Button';
import { Card } from '../../../ui/Page';
import { Loaded } from '../../../ui/States';
import { Line } from '../../parts';
import { Devices } from './Devices';
import { useT } from './messages';
import { Pairing } from './Pairing';
import { Routes } from './Routes';

const remote = (): Start<RemoteView> => (show, error) => {
  const change = (it: Change) => it.method === 'remote/changed' && show(it.params);
  return link.watch('remote/watch', {}, { snapshot: show, change, error });
};

export function Remote(): ReactNode {
  const [t, hostWords] = [useT(), useHostWords()];
  return (
    <Loaded from={useWatch('remote', remote)} rows={6}>
      {(view) => (
        <>
          <Routes view={view} />
          <Pairing view={view} />
          <Devices devices={view.devices} />
          <Card>
            <Line title={t('otherWay')} text={t('otherWayText')}>
              <Button icon={Plus} onClick={() => void add()}>
                {hostWords('add')}
              </Button>
            </Line>
          </Card>
        </>
      )}
    </Loaded>
  );
}
