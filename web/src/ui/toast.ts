// Passing messages.

import { toast } from 'sonner';
import { common } from '../i18n/common';
import { CallError } from '../protocol/link';

export { toast };

/** A heading in the person's language, and the daemon's own words for the cause and the next step. */
export function explain(error: unknown): { title: string; cause: string; hint: string | null } {
  const known = error instanceof CallError ? error : null;
  const cause = error instanceof Error ? error.message : String(error);
  return { title: common(`error.${known?.reason ?? 'failed'}`), cause, hint: known?.hint ?? null };
}

export function showError(error: unknown): void {
  const { title, cause, hint } = explain(error);
  toast.error(title, { description: [cause, hint].filter(Boolean).join('\n'), duration: 10_000 });
}
