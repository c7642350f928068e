// What the command palette offers. A component adds its own for as long as it is on the screen.

import type { LucideIcon } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { may } from '../hosts/here';
import type { Rights } from '../protocol/generated';
import { useKeys } from '../ui/keys';

export interface Command {
  label: string;
  icon?: LucideIcon;
  /** A binding such as `$mod+k` or `g h`. */
  keys?: string;
  /** It is left out on a device with fewer rights. */
  needs?: Rights;
  run: () => unknown;
}

const offered = new Set<{ current: Command[] }>();

/** Binds their keys too. An entry that is `false` is left out. */
export function useCommands(entries: (Command | false | null | undefined)[]): void {
  const commands = entries.filter((entry) => !!entry).filter(({ needs }) => may(needs));
  const latest = useRef(commands);
  useEffect(() => {
    latest.current = commands;
  });
  useEffect(() => {
    offered.add(latest);
    return () => void offered.delete(latest);
  }, []);
  useKeys(Object.fromEntries(commands.flatMap(({ keys, run }) => (keys ? [[keys, run]] : []))));
}

/** Those of the page come first. */
export function presentCommands(): Command[] {
  return [...offered].toReversed().flatMap(({ current }) => current);
}
