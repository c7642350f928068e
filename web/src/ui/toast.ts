// Passing messages. What draws them loads at the first sign of a person, or for the first toast if that is sooner.

import type { ExternalToast, toast as sonner } from 'sonner';
import { create } from 'zustand';
import { limit } from '../hosts/here';
import { t } from '../hosts/messages';
import { common } from '../i18n/common';
import { CallError } from '../protocol/link';
import type { Toasts } from './Toasts';

export const useToaster = create<{ Toasts?: typeof Toasts }>(() => ({}));
export let toasterIsReady: (it: typeof sonner) => void;
const ready = new Promise<typeof sonner>((resolve) => (toasterIsReady = resolve));

function load(): void {
  if (useToaster.getState().Toasts) return;
  // While the daemon is down this fails, and the next toast tries again.
  import('./Toasts').then(
    ({ Toasts }) => useToaster.setState({ Toasts }),
    () => {},
  );
}
for (const event of ['pointermove', 'pointerdown', 'keydown', 'blur'])
  addEventListener(event, load, { once: true });

let lastId = 0;

/** The function that shows a toast of this kind, and gives its id. */
function of(kind: 'message' | 'loading' | 'info' | 'success' | 'warning' | 'error') {
  return (title: string | null, options?: ExternalToast): string | number => {
    const id = options?.id ?? `toast ${++lastId}`;
    load();
    void ready.then((it) => it[kind](title, { ...options, id }));
    return id;
  };
}

export const toast = Object.assign(of('message'), {
  loading: of('loading'),
  info: of('info'),
  success: of('success'),
  warning: of('warning'),
  error: of('error'),
  dismiss: (id: string | number): void => void ready.then((it) => it.dismiss(id)),
});

/** Whether the host refused because of this device's rights. */
export function isBeyondRights(error: unknown): boolean {
  return error instanceof CallError && error.reason === 'forbidden' && !!limit();
}

/** A heading in the person's language, and the daemon's own words for the cause and the next step. */
export function explain(error: unknown): { title: string; cause: string; hint: string | null } {
  const known = error instanceof CallError ? error : null;
  const cause = error instanceof Error ? error.message : String(error);
  return { title: common(`error.${known?.reason ?? 'failed'}`), cause, hint: known?.hint ?? null };
}

export function showError(error: unknown): void {
  if (isBeyondRights(error)) return showLimit();
  const { title, cause, hint } = explain(error);
  toast.error(title, { description: [cause, hint].filter(Boolean).join('\n'), duration: 10_000 });
}

/** However often it is called, there is one such toast. */
export function showLimit(): void {
  toast.info(limit(), { id: 'limit', description: t('limitHint') });
}
