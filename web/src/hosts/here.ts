// The host that the page is on, and what it lets this device do. The host enforces that; this only spares a refusal.

import type { Rights } from '../protocol/generated';
import type { Status } from '../protocol/link';
import { currentHost, isPhone } from '../remote/current';
import { type KnownHost, linkTo, useHosts } from '../remote/hosts';
import { t } from './messages';

const RANKS: Rights[] = ['view', 'gates', 'full'];

/** Whether the page is on another machine than the browser's own. */
export const isAway = currentHost !== '';

/** The state of the link to the cockpit's own daemon, through which it reaches any other host. A phone has none. */
export const useOwnStatus: () => Status | null = isPhone
  ? () => null
  : function useOwnStatus() {
      return linkTo('').useState(({ status }) => status);
    };

const present = ({ hosts }: { hosts: KnownHost[] }) => hosts.find(({ key }) => key === currentHost);

export function useHost(): KnownHost | undefined {
  return useHosts(present);
}

export function nameOf({ key, name }: KnownHost): string {
  return key ? name : t('own');
}

/** It need not be a hook, as the shell is drawn anew when the rights change. */
export function may(needs: Rights = 'view'): boolean {
  const rights = present(useHosts.getState())?.rights ?? (isAway ? 'view' : 'full');
  return RANKS.indexOf(rights) >= RANKS.indexOf(needs);
}

/** Whether a run or workspace has this action now, and this device may take it. */
export function offers<Action>(it: { actions: Action[] } | undefined, action: NoInfer<Action>): boolean {
  return may('full') && !!it?.actions.includes(action);
}

/** Why something is not allowed, or nothing with full rights. */
export function limit(): string | null {
  const host = present(useHosts.getState());
  return host && host.rights !== 'full' ? t(`limit.${host.rights}`, { name: host.name }) : null;
}
