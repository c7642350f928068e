// The chat bots, one for each platform, and the people who are bound to each.

import { Plus, Trash2, UserPlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useT as useHostWords } from '../../../hosts/messages';
import { useCommon } from '../../../i18n/common';
import { useFormat, useMinutes } from '../../../i18n/format';
import { call } from '../../../protocol/client';
import type { BotPerson, BotPlatform, BotView, Rights } from '../../../protocol/generated';
import { refresh, useAction, useCall } from '../../../protocol/queries';
import { Button, IconButton } from '../../../ui/Button';
import { confirm, show } from '../../../ui/Dialog';
import { Card, Section } from '../../../ui/Page';
import { Loaded } from '../../../ui/States';
import { Badge } from '../../../ui/Status';
import { Aside, Line, Problems, Refused } from '../../parts';
import { Copyable, RightsPicker } from '../remote/parts';
import { AddBot } from './AddBot';
import { useT } from './messages';

const PLATFORMS: BotPlatform[] = ['telegram', 'dingtalk', 'feishu'];
/** There is no watch on bots, so the pane asks again while it is in view. */
const LIVE = { refetchInterval: 2000, refetchOnWindowFocus: true };

export function Bots(): ReactNode {
  const t = useT();
  return (
    <Loaded from={useCall('bot/list', {}, LIVE)}>
      {(bots) => (
        <>
          {PLATFORMS.map((platform) => {
            const bot = bots.find((it) => it.platform === platform);
            return (
              <Section key={platform} title={t(platform)}>
                <Card>{bot ? <Bot bot={bot} /> : <NoBot platform={platform} />}</Card>
              </Section>
            );
          })}
          <Aside>{t('readable')}</Aside>
        </>
      )}
    </Loaded>
  );
}

function NoBot({ platform }: { platform: BotPlatform }): ReactNode {
  const t = useT();
  return (
    <Line title={t('none')} text={t(`${platform}.needs`)}>
      <Button icon={Plus} onClick={() => void show((close) => <AddBot platform={platform} close={close} />)}>
        {t('add')}
      </Button>
    </Line>
  );
}

function Bot({ bot }: { bot: BotView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { platform, name, endpoint, is_connected, problem, people } = bot;
  const [rights, setRights] = useState<Rights>('full');
  const removal = useAction(async () => {
    const question = { title: t('removeTitle', { name }), text: t('removeText'), action: common('remove') };
    if (!(await confirm({ ...question, danger: true }))) return;
    await call('bot/remove', { platform });
    await refresh('bot/list');
  });
  const state = is_connected ? 'connected' : problem ? 'notConnected' : 'connecting';
  return (
    <>
      <Line
        title={name}
        marks={<Badge tone={is_connected ? 'good' : problem ? 'bad' : 'neutral'}>{t(state)}</Badge>}
        text={endpoint && <code>{endpoint}</code>}
        below={<Problems problems={problem ? [problem] : []} />}
      >
        <IconButton icon={Trash2} label={t('remove', { name })} onClick={() => removal.mutate()} />
      </Line>
      {people.map((person) => (
        <Person key={person.id} platform={platform} person={person} />
      ))}
      {/* A binding spends the code on show. */}
      <Binding
        key={Math.max(0, ...people.map((it) => it.bound_at))}
        platform={platform}
        rights={rights}
        onRights={setRights}
      />
    </>
  );
}

function Person({ platform, person }: { platform: BotPlatform; person: BotPerson }): ReactNode {
  const [t, hostWords, format] = [useT(), useHostWords(), useFormat()];
  const { id, name, rights, level, bound_at } = person;
  const unbinding = useAction(async () => {
    const question = { title: t('unbindTitle', { name }), text: t('unbindText'), action: t('unbind') };
    if (!(await confirm({ ...question, danger: true }))) return;
    await call('bot/unbind', { platform, person: id });
    await refresh('bot/list');
  });
  return (
    <Line
      title={name}
      marks={<Badge>{hostWords(`rights.${rights}`)}</Badge>}
      text={`${t(`level.${level}`)} · ${t('boundAt', { when: format.moment(bound_at) })}`}
    >
      <Button small busy={unbinding.isPending} onClick={() => unbinding.mutate()}>
        {t('unbind')}
      </Button>
    </Line>
  );
}

interface BindingProps {
  platform: BotPlatform;
  rights: Rights;
  onRights: (rights: Rights) => void;
}

function Binding({ platform, rights, onRights }: BindingProps): ReactNode {
  const [t, format, now] = [useT(), useFormat(), useMinutes()];
  const inviting = useAction(() => call('bot/invite', { platform, rights }), { inline: true });
  const code = inviting.data;
  const choose = (next: Rights) => {
    onRights(next);
    inviting.reset();
  };
  const below = !code ? (
    <Refused error={inviting.error} />
  ) : code.expires_at <= now ? (
    <Aside>{t('expired')}</Aside>
  ) : (
    <>
      <Copyable label={t('message')} text={`/bind ${code.code}`} />
      <Aside>{t('send', { when: format.moment(code.expires_at) })}</Aside>
    </>
  );
  return (
    <Line title={t('bind')} text={t('bindText')} below={below}>
      <RightsPicker label={t('rights')} value={rights} onChange={choose} />
      <Button
        icon={UserPlus}
        aria-label={t('showCode')}
        busy={inviting.isPending}
        onClick={() => inviting.mutate()}
      >
        <span className="wide-only">{t('showCode')}</span>
      </Button>
    </Line>
  );
}
