// The desktop app's own settings, which it keeps, and the glass that they give this page.

import { create } from 'zustand';
import { shell } from './shell';

export interface Settings {
  shortcut: string | null;
  glass: number;
  stays_in_tray: boolean;
  /** Why the stored ones are not in force. */
  problem: string | null;
  path: string;
  release: string;
  offered_glass: 'none' | 'clear' | 'frosted';
  offers_shortcut: boolean;
  has_tray: boolean;
}

export type Change = Pick<Settings, 'shortcut'> | Pick<Settings, 'glass'> | Pick<Settings, 'stays_in_tray'>;

export const useSettings = create<{ settings?: Settings }>(() => ({}));

export function showGlass(amount: number): void {
  const root = document.documentElement;
  root.toggleAttribute('data-glass', amount > 0);
  root.style.setProperty('--glass', String(amount));
}

function adopt(settings: Settings): void {
  useSettings.setState({ settings });
  showGlass(settings.offered_glass === 'none' ? 0 : settings.glass);
}

export async function readSettings(): Promise<void> {
  adopt(await shell<Settings>('read_settings'));
}

export async function changeSettings(change: Change): Promise<void> {
  try {
    adopt(await shell<Settings>('change_settings', { change }));
  } catch (error) {
    await readSettings();
    throw error;
  }
}
