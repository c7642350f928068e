import type { ReactNode } from 'react';
import type * as P from '../protocol/generated';
export function SettingsPage(_: { pane?: string }): ReactNode {
  return null;
}
