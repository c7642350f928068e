// System notifications, for as long as no window of the cockpit has the focus.

import { useEffect, useRef } from 'react';
import { isDesktop, shell } from '../desktop/shell';
import { useOtherOverviews } from '../hosts/gates';
import { nameOf } from '../hosts/here';
import { currentHost, hostScoped, isPhone, switchHost, useHosts } from '../remote/hosts';
import { navigate } from './address';
import type { Overview } from '../protocol/generated';
import { useOverview } from '../protocol/watches';
import { useFocused } from '../state/focus';
import { type Occasion, usePreferences } from '../state/preferences';
import { t } from './messages';
import { type News, news } from './news';
import { addressOf, workspaceOf } from './places';

const MAX_BODY = 180;
/** The tab that has the focus holds this lock, which every other tab can see. */
const FOCUS_LOCK = 'flowsmith.focus';
const OCCASIONS: Record<News['what'], Occasion> = {
  approval: 'approval',
  question: 'input',
  permission: 'input',
  failure: 'input',
  interrupted: 'input',
  stage: 'approval',
  doubt: 'input',
  paused: 'input',
  race: 'approval',
  confirmation: 'approval',
  decisions: 'input',
  done: 'done',
  failed: 'done',
};

export function useNotifications(): void {
  const [overview, isFocused] = [useOverview().data, useFocused()];
  const others = useOtherOverviews();
  const last = useRef<typeof others>({});
  useEffect(() => {
    if (!isFocused || isPhone) return;
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    void navigator.locks.request(FOCUS_LOCK, { mode: 'shared' }, () => held);
    return release;
  }, [isFocused]);
  useEffect(() => {
    const now = { ...others, [currentHost ?? '']: overview };
    for (const [key, after] of Object.entries(now)) {
      const before = last.current[key];
      if (before && after && before !== after) void tell(key, news(before, after), after);
    }
    last.current = now;
  }, [overview, others]);
}

async function tell(key: string, all: News[], overview: Overview): Promise<void> {
  // Its hosts push to it.
  if (isPhone) return;
  const { notify } = usePreferences.getState();
  const wanted = all.filter(({ what }) => notify.any && notify[OCCASIONS[what]]);
  const isAllowed = isDesktop || ('Notification' in window && Notification.permission === 'granted');
  if (wanted.length === 0 || !isAllowed) return;
  if ((await navigator.locks.query()).held?.some(({ name }) => name === FOCUS_LOCK)) return;
  const { hosts } = useHosts.getState();
  const host = hosts.length > 1 && hosts.find((it) => it.key === key);
  for (const { tag, what, about, text } of wanted) {
    const title = [host && nameOf(host), workspaceOf(overview, about)?.name, t(`notice.${what}`)]
      .filter(Boolean)
      .join(' · ');
    const [body, address] = [text.slice(0, MAX_BODY), addressOf(about)];
    if (isDesktop) {
      // The Desktop pane's test says why a system shows none.
      shell('notify', { title, body: body.toWellFormed(), address, host: key }).catch(() => {});
      continue;
    }
    const notification = new Notification(title, { tag: hostScoped(tag, key), body, icon: '/icon.svg' });
    notification.onclick = () => {
      focus();
      if (key === currentHost) navigate(address);
      else switchHost(key, address);
      notification.close();
    };
  }
}
