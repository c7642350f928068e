// System notifications, for as long as no window of the cockpit has the focus.

import { useEffect, useRef } from 'react';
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
  const last = useRef(overview);
  useEffect(() => {
    if (!isFocused) return;
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    void navigator.locks.request(FOCUS_LOCK, { mode: 'shared' }, () => held);
    return release;
  }, [isFocused]);
  useEffect(() => {
    if (last.current && overview) void tell(news(last.current, overview), overview);
    last.current = overview;
  }, [overview]);
}

async function tell(all: News[], overview: Overview): Promise<void> {
  const { notify } = usePreferences.getState();
  const wanted = all.filter(({ what }) => notify.any && notify[OCCASIONS[what]]);
  if (wanted.length === 0 || !('Notification' in window) || Notification.permission !== 'granted') return;
  if ((await navigator.locks.query()).held?.some(({ name }) => name === FOCUS_LOCK)) return;
  for (const { tag, what, about, text } of wanted) {
    const title = [workspaceOf(overview, about)?.name, t(`notice.${what}`)].filter(Boolean).join(' · ');
    const notification = new Notification(title, { tag, body: text.slice(0, MAX_BODY), icon: '/icon.svg' });
    notification.onclick = () => {
      focus();
      navigate(addressOf(about));
      notification.close();
    };
  }
}
