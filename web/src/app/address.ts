// The route within the page's address. The phone app keeps it after the `#`, since a static host has no other routes.

import { navigate as go, useLocationProperty } from 'wouter/use-browser-location';

const isInFragment = document.documentElement.dataset.page === 'phone';

function route(): string {
  if (!isInFragment) return location.pathname + location.search;
  return location.hash.startsWith('#/') ? location.hash.slice(1) : '/';
}

export const currentPath = (): string => route().replace(/\?.*/, '');
export const currentSearch = (): string => route().replace(/^[^?]*/, '');
export const hrefOf = (to: string): string => (isInFragment ? `#${to}` : to);

let elsewhere: ((to: string) => void) | undefined;

/** For a page with no routes of its own, whose links lead to another window. */
export function navigateWith(open: (to: string) => void): void {
  elsewhere = open;
}

export function navigate(to: string, options?: { replace?: boolean }): void {
  if (elsewhere) return elsewhere(to);
  go(hrefOf(to), options?.replace ? { replace: true, state: history.state as unknown } : {});
}

export function useSearch(): string {
  return useLocationProperty(currentSearch);
}

export function useRoute(): [string, typeof navigate] {
  return [useLocationProperty(currentPath), navigate];
}

export const ICON = isInFragment ? 'icon.svg' : '/icon.svg';
