// Folds a log's items into what a person reads: fragments join, a tool's later state replaces its earlier one, and a
// sub-agent's calls nest under it. Any stretch of a log can be folded.

import type { Item, ToolCall } from '../protocol/generated';

export interface Call {
  type: 'tool';
  at: number;
  call: ToolCall;
  children: Call[];
}

export interface Passage {
  type: Exclude<Item['type'], 'tool' | 'recalled'>;
  at: number;
  text: string;
}

export type Recall = Extract<Item, { type: 'recalled' }> & { at: number };

export type Entry = Call | Passage | Recall;

function isFragment(item: Item): item is Extract<Item, { type: 'text' | 'reasoning' | 'output' }> {
  return item.type === 'text' || item.type === 'reasoning' || item.type === 'output';
}

/** How far the items move the position. A position names an entry for as long as it is shown. */
export function span(items: Item[]): number {
  return items.reduce((sum, item) => sum + widthOf(item), 0);
}

function widthOf(item: Item): number {
  return isFragment(item) ? item.text.length : 1;
}

/** `origin` is the position of the first item. */
export function fold(items: Item[], origin = 0): Entry[] {
  const entries: Entry[] = [];
  const calls = new Map<string, Call>();
  let growing: Passage | undefined;
  let at = origin;
  for (const item of items) {
    if (item.type === 'tool') {
      const known = calls.get(item.id);
      if (known) known.call = item;
      else {
        const call: Call = { type: 'tool', at, call: item, children: [] };
        (calls.get(item.parent ?? '')?.children ?? entries).push(call);
        calls.set(item.id, call);
      }
      growing = undefined;
    } else if (item.type === 'recalled') {
      entries.push({ ...item, at });
      growing = undefined;
    } else if (growing?.type === item.type) {
      growing.text += item.text;
    } else if (widthOf(item) > 0) {
      const passage: Passage = { type: item.type, at, text: item.text };
      entries.push(passage);
      growing = isFragment(item) ? passage : undefined;
      // Each prompt starts a program, which may count its calls from the start.
      if (item.type === 'prompt') calls.clear();
    }
    at += widthOf(item);
  }
  return entries;
}
