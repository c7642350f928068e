// The corrections and mended failures that wait to be distilled into learnings.

import { Eye, MessageSquareWarning, Sparkles, Wrench, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { addressOf } from '../app/places';
import { useCommon } from '../i18n/common';
import { call } from '../protocol/client';
import type { Noticed as Moment } from '../protocol/generated';
import { useAction, useCall } from '../protocol/queries';
import { Button, IconButton } from '../ui/Button';
import { Card, Sheet } from '../ui/Page';
import { Empty, Loaded } from '../ui/States';
import { Ago } from '../ui/Status';
import type { Place } from './address';
import { distil } from './distil';
import css from './Memory.module.css';
import { useT } from './messages';
import { PlainText } from './PlainText';
import { FRESH, refreshLearnings } from './queries';

const PAGE = 50;

export function Noticed({ place }: { place: Place }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const queue = useCall('memory/queue', { folder: place.folder, dismiss: [] }, FRESH);
  const distilling = useAction(() => distil(place));
  const [count, setCount] = useState(PAGE);
  const automatic = (
    <Link href="/settings/memory" className={css.link}>
      {t('automatically')}
    </Link>
  );
  return (
    <Loaded from={queue}>
      {(moments) =>
        moments.length === 0 ? (
          <Empty icon={Eye} title={t('nothingNoticed')} action={automatic}>
            {t('noticedText')}
          </Empty>
        ) : (
          <Sheet>
            <div className={css.lead}>
              <p>
                {t('noticedText')} {automatic}
              </p>
              <Button
                look="primary"
                icon={Sparkles}
                busy={distilling.isPending}
                onClick={() => distilling.mutate()}
              >
                {t('distilNow')}
              </Button>
            </div>
            <Card role="list" aria-label={t('noticed')}>
              {moments.slice(0, count).map((moment) => (
                <Entry key={moment.id} folder={place.folder} moment={moment} />
              ))}
            </Card>
            {moments.length > count && (
              <Button className={css.more} onClick={() => setCount(count + PAGE)}>
                {common('showMore')}
              </Button>
            )}
          </Sheet>
        )
      }
    </Loaded>
  );
}

function Entry({
  folder,
  moment: { id, kind, text, session, at },
}: {
  folder: string;
  moment: Moment;
}): ReactNode {
  const t = useT();
  const dismiss = useAction(() => call('memory/queue', { folder, dismiss: [id] }).finally(refreshLearnings));
  const Icon = kind === 'mended' ? Wrench : MessageSquareWarning;
  return (
    <div role="listitem" className={css.entry}>
      <span className={css.line}>
        <Icon className="dim" />
        <b className="truncate">{t(`noticed.${kind}`)}</b>
        {session && (
          <Link href={addressOf(session)} className={css.link}>
            {t('session', { id: session })}
          </Link>
        )}
        <span className="spacer" />
        <Ago at={at} />
        <IconButton
          small
          icon={X}
          label={t('dismiss')}
          busy={dismiss.isPending}
          onClick={() => dismiss.mutate()}
          data-stop
        />
      </span>
      <PlainText text={text} />
    </div>
  );
}
