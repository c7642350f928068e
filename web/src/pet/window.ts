// The pet's window: the desktop app's, or a browser's pop-up.

import { isDesktop, shell } from '../desktop/shell';
import { currentHost } from '../remote/current';
import { showError } from '../ui/toast';

const COCKPIT = 'flowsmith-cockpit';

/** Call it from a click. Gives whether the browser allowed it. */
export function openPopUp(): boolean {
  window.name = COCKPIT;
  const place = `left=${screen.availWidth - 300},top=${screen.availHeight - 280}`;
  return open('/pet.html', 'flowsmith-pet', `popup,width=260,height=200,${place}`) !== null;
}

/** A tab that a person opened stays. */
export function closeWindow(): void {
  if (isDesktop) shell('show_pet', { shown: false }).catch(showError);
  else if (opener) close();
}

/** The bottom right corner stays where it is. */
export function resizeWindow(width: number, height: number): void {
  if (isDesktop) return void shell('size_pet', { width, height }).catch(showError);
  const [x, y] = [Math.ceil(width) - innerWidth, Math.ceil(height) - innerHeight];
  if (!opener) return;
  const [right, bottom] = [screenX + outerWidth, screenY + outerHeight];
  const size = [outerWidth + x, outerHeight + y] as const;
  // A window may not grow past the screen's edge, nor move past it.
  moveTo(right - size[0], bottom - size[1]);
  resizeTo(...size);
  moveTo(right - size[0], bottom - size[1]);
}

/** Raises the cockpit at a route of a host. */
export function openPlace(route: string, host = currentHost ?? ''): void {
  if (isDesktop) return void shell('open_place', { address: route, host }).catch(showError);
  const address = new URL(route, location.origin);
  address.searchParams.set('host', host);
  open(address, COCKPIT)?.focus();
}
