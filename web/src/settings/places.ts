// The panes of Settings in their groups, and which of them this device is offered.

import {
  AppWindow,
  Blocks,
  Bot,
  Brain,
  BrainCircuit,
  ChartColumn,
  FileCode,
  Flame,
  Gauge,
  Globe,
  HardDrive,
  Import,
  KeyRound,
  MessageCircle,
  MonitorSmartphone,
  Palette,
  Plug,
  Settings2,
  ShieldCheck,
  Sparkles,
  Workflow,
} from 'lucide-react';
import { isDesktop } from '../desktop/shell';
import { may } from '../hosts/here';

export const GROUPS = [
  [
    ['general', Settings2],
    ['appearance', Palette],
    ['pet', Flame],
    ['desktop', AppWindow],
    ['agents', Bot],
    ['models', BrainCircuit],
    ['proxies', Globe],
    ['work', Workflow],
    ['credentials', KeyRound],
    ['memory', Brain],
    ['gates', ShieldCheck],
  ],
  [
    ['skills', Sparkles],
    ['mcp', Plug],
    ['plugins', Blocks],
    ['meters', Gauge],
  ],
  [
    ['remote', MonitorSmartphone],
    ['bots', MessageCircle],
  ],
  [
    ['import', Import],
    ['usage', ChartColumn],
    ['storage', HardDrive],
    ['file', FileCode],
  ],
] as const;
export const PANES = GROUPS.flatMap((group) => [...group]).filter(([id]) => id !== 'desktop' || isDesktop);

/** The others show the host's settings, which can hold keys. */
export const isOffered = ([id]: (typeof PANES)[number]): boolean =>
  id === 'desktop' ? isDesktop : id === 'general' || id === 'appearance' || id === 'usage' || may('full');
