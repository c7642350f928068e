// The rows of the list. None is large, so that what is in view is cheap to show however long a passage is.

import { type Block, blocks, pieces } from '../markdown/blocks';
import type { TurnView } from '../protocol/generated';
import { type Call, type Entry, fold, type Recall } from './fold';
import { firstPage, lastPage, type Mark, type Part } from './stretch';

type Content =
  | { type: 'message'; turn: TurnView; changesAgent: boolean }
  | { type: 'block'; block: Block }
  | { type: 'output'; text: string }
  | { type: 'prompt' | 'notice' | 'unrecognized'; text: string }
  | { type: 'reasoning'; text: string; isLive: boolean }
  | Recall
  | { type: 'tool'; call: Call; isLive: boolean }
  /** `reply` is the agent's last passage, if all of it is in memory. */
  | { type: 'ending'; turn: TurnView; reply: string };

export type Row = Mark & Content & { key: string };

// eslint-disable-next-line no-control-regex
const STYLE = /\x1b\[[\d;]*m/g;

/** Each piece begins with the styles that are in force, so that it can be shown alone. */
function outputRows(text: string, origin: number): { type: 'output'; at: number; text: string }[] {
  let styles: string[] = [];
  return pieces(text, origin).map((piece) => {
    const styled = styles.join('') + piece.text;
    styles = styled.match(STYLE) ?? [];
    styles = styles.slice(styles.findLastIndex((style) => /\[0*m/.test(style)) + 1).slice(-8);
    return { type: 'output', at: piece.at, text: styled };
  });
}

/** A part never changes, so only the one that has grown is folded again. */
const made = new WeakMap<Part, Row[]>();

function rowsOfPart(part: Part): Row[] {
  const { log, turn } = part;
  const isOpen = !lastPage(part).ended && !turn?.ended_at;
  const entries = fold(
    part.pages.flatMap((page) => page.items),
    part.origin,
  );
  const lacksStart = (entry?: Entry) => entry === entries[0] && firstPage(part).start > 0;
  const contents = entries.flatMap((entry): (Content & { at: number })[] => {
    const { at } = entry;
    switch (entry.type) {
      case 'tool':
        return [{ type: 'tool', at, call: entry, isLive: isOpen }];
      case 'recalled':
        return [entry];
      case 'text':
        return blocks(entry.text, at, lacksStart(entry)).map((block) => ({
          type: 'block',
          at: block.at,
          block,
        }));
      case 'output':
        return outputRows(entry.text, at);
      case 'reasoning':
        return [{ type: 'reasoning', at, text: entry.text, isLive: isOpen && entry === entries.at(-1) }];
      default:
        return entry.type === 'prompt' && entry.text === turn?.message
          ? []
          : [{ ...entry, type: entry.type }];
    }
  });
  if (turn) {
    const last = entries.findLast((entry) => entry.type === 'text');
    const reply = last?.type === 'text' && !lacksStart(last) && lastPage(part).ended ? last.text.trim() : '';
    contents.push({ type: 'ending', at: Infinity, turn, reply });
  }
  return contents.map((content) => ({ ...content, log, key: `${log}:${content.type}:${content.at}` }));
}

export function rowsOf(parts: Part[]): Row[] {
  return parts.flatMap((part, index) => {
    const { log, turn } = part;
    const rows = made.get(part) ?? rowsOfPart(part);
    made.set(part, rows);
    if (!turn || firstPage(part).start > 0) return rows;
    const changesAgent = (parts[index - 1]?.turn ?? turn).agent !== turn.agent;
    return [{ type: 'message', key: log, log, at: -Infinity, turn, changesAgent }, ...rows];
  });
}
