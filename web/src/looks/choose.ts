// Changes the look. It shows at once, and goes back if the daemon refuses it.

import type { Appearance, AppearanceSet, ColourMode } from '../protocol/generated';
import { isPhone, linkTo } from '../remote/hosts';
import { prefer } from '../state/preferences';
import { showError } from '../ui/toast';
import { useWorn } from './worn';

export type Choice = Omit<AppearanceSet, 'image'>;

/** For a change that can show only when the daemon has made it. */
export async function store(change: AppearanceSet): Promise<void> {
  useWorn.setState({ view: await linkTo('').call('appearance/set', change) });
}

let isSending = false;

/** One request at a time, so that the last move of a slider is the last one stored. */
async function send(): Promise<void> {
  isSending = true;
  for (let sent: Partial<Appearance> | undefined; sent !== useWorn.getState().trying;) {
    sent = useWorn.getState().trying;
    await store(sent as Choice).catch(showError);
  }
  useWorn.setState({ trying: {} });
  isSending = false;
}

export function choose(change: Choice): void {
  if (isPhone) return;
  useWorn.setState(({ trying }) => ({ trying: { ...trying, ...change } }));
  if (!isSending) void send();
}

export function chooseTheme(theme: ColourMode): void {
  choose({ theme });
  prefer({ theme });
}
