// Whether an agent is there, and has credentials.

import type { ReactNode } from 'react';
import type { AgentStatus } from '../protocol/generated';
import { Badge } from '../ui/Status';
import { useT } from './messages';

export function AgentState({ agent: { installed, signed_in } }: { agent: AgentStatus }): ReactNode {
  const t = useT();
  if (!installed || signed_in === null) return <Badge>{t(installed ? 'installed' : 'missing')}</Badge>;
  return <Badge tone={signed_in ? 'good' : 'warn'}>{t(signed_in ? 'signedIn' : 'signedOut')}</Badge>;
}
