// Draws the passing messages. `toast.ts` loads it.

import { type ReactNode, useEffect } from 'react';
import { toast, Toaster, type ToasterProps } from 'sonner';

export function Toasts({
  onReady,
  ...rest
}: ToasterProps & { onReady: (it: typeof toast) => void }): ReactNode {
  // The toaster's own effect has run by now, so it hears of every toast.
  useEffect(() => onReady(toast), [onReady]);
  return <Toaster {...rest} />;
}
