// The review's passing messages. In their usual corner they would cover the toolbar's buttons.

import type { ExternalToast } from 'sonner';
import { toast } from '../ui/toast';

export function tell(message: string, options?: ExternalToast): void {
  toast(message, { position: 'top-center', ...options });
}
