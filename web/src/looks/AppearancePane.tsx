// The Appearance pane. It is about this machine, whichever host the page is on.

import type { ReactNode } from 'react';
import { useAction } from '../protocol/queries';
import { linkTo } from '../remote/hosts';
import { Line, Problems } from '../settings/parts';
import { Button } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Card } from '../ui/Page';
import { Colours } from './Colours';
import { Lettering } from './Lettering';
import { useT } from './messages';
import { Wallpapers } from './Wallpapers';
import { useWorn } from './worn';

export function AppearancePane(): ReactNode {
  const [t, view] = [useT(), useWorn((it) => it.view)];
  const reset = useAction(async () => {
    const question = { title: t('resetTitle'), text: t('resetText'), action: t('reset'), danger: true };
    if (await confirm(question)) await linkTo('').call('appearance/reset', {});
  });
  return (
    <>
      <Problems problems={view?.problem ? [view.problem] : []} />
      <Colours />
      {view && (
        <>
          <Wallpapers image={view.image} />
          <Lettering fonts={view.fonts} />
          <Card>
            <Line title={t('resetTitle')} text={t('resetText')}>
              <Button look="danger" onClick={() => reset.mutate()}>
                {t('reset')}
              </Button>
            </Line>
          </Card>
        </>
      )}
    </>
  );
}
