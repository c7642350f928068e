// Passing messages.

import { toast } from 'sonner';
import { limit } from '../hosts/here';
import { t } from '../hosts/messages';
import { common } from '../i18n/common';
import { CallError } from '../protocol/link';

export { toast };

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
