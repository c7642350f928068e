// Cuts text into blocks of a bounded size that can each be shown alone, so that a growing reply parses only its end.
//
// A long stretch with no natural break is cut on a grid of positions. The cuts therefore stay where they are when
// text is added at either end.

export interface Block {
  /** Where it begins, counted as `origin` is. */
  at: number;
  kind: 'markdown' | 'code' | 'plain';
  text: string;
  /** The first word after a fence. */
  language: string;
  /** It goes on from the block before it. */
  continues: boolean;
  /** The next block goes on from it. */
  isCut: boolean;
  /** Of the first block of a fence: all of its code, and whether the fence has been closed. */
  whole: string;
  isClosed: boolean;
}

export const GRID = 4096;
const LEAST = 3072;
/** A diagram is kept whole up to the length that Mermaid draws. */
const DIAGRAM = 50_000;
const OPENING = /^(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;
const CLOSING = /^ {0,3}(`{3,}|~{3,})\s*$/;
const TABLE_HEAD = /^.*\|.*\r?\n[ |:]*-[ |:-]*\r?\n/;

interface Line {
  start: number;
  text: string;
  /** It is the first to begin in its cell of the grid. */
  isOnGrid: boolean;
  /** It is one piece of a line that is too long to show whole. */
  isPiece: boolean;
}

function* lines(text: string, origin: number): Generator<Line> {
  const cell = (index: number) => Math.floor((origin + index) / GRID);
  for (let start = 0, before = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    const isPiece = end - start > 2 * GRID;
    while (start < end) {
      let next = isPiece ? Math.min((cell(start) + 1) * GRID - origin, end) : end;
      if (next < end && /[\udc00-\udfff]/.test(text.charAt(next))) next++;
      yield { start, text: text.slice(start, next), isOnGrid: cell(start) > cell(before), isPiece };
      [before, start] = [start, next];
    }
  }
}

/** For text that is not Markdown: pieces that end where lines do, and that join to give it back. */
export function pieces(text: string, origin = 0): { at: number; text: string }[] {
  const starts = [0];
  for (const { start, isOnGrid } of lines(text, origin)) if (isOnGrid) starts.push(start);
  return starts.map((start, index) => ({ at: origin + start, text: text.slice(start, starts[index + 1]) }));
}

/** Text whose start is missing may begin inside a fence. Only an opening fence names a language, which tells. */
function fenceAtStart(text: string): string | undefined {
  const fences = [...text.matchAll(/^(`{3,}|~{3,})(\S?)/gm)];
  const named = fences.findIndex((fence) => fence[2]);
  return (named < 0 ? fences.length : named) % 2 ? fences[0]?.[1] : undefined;
}

export function blocks(text: string, origin = 0, lacksStart = false): Block[] {
  const all: Block[] = [];
  let open: Block | undefined;
  let fence: { marks: string; first: Block } | undefined;
  let followsBlank = false;
  const begin = (start: number, kind: Block['kind'], from?: Block): Block => {
    if (from) from.isCut = true;
    const head = (kind === 'markdown' && from?.kind === kind && TABLE_HEAD.exec(from.text)?.[0]) || '';
    const block: Block = {
      at: origin + start,
      kind,
      text: head.length < LEAST ? head : '',
      language: from?.language ?? '',
      continues: !!from,
      isCut: false,
      whole: '',
      isClosed: false,
    };
    all.push(block);
    return block;
  };

  const marks = lacksStart && fenceAtStart(text);
  if (marks) fence = { marks, first: (open = begin(0, 'code')) };
  for (const { start, text: line, isOnGrid, isPiece } of lines(text, origin)) {
    if (fence && open) {
      if (!isPiece && CLOSING.exec(line)?.[1]?.startsWith(fence.marks)) {
        fence.first.isClosed = true;
        fence = open = undefined;
        continue;
      }
      const least = open === fence.first && open.language === 'mermaid' ? DIAGRAM : LEAST;
      if (isOnGrid && open.text.length >= least) open = begin(start, 'code', open);
      open.text += line;
      fence.first.whole += line;
      continue;
    }
    const opening = isPiece ? null : OPENING.exec(line);
    const [isBlank, isIndented] = [!line.trim(), /^\s/.test(line)];
    if (opening) {
      open = begin(start, 'code');
      open.language = (opening[2] ?? '').toLowerCase().slice(0, 40);
      fence = { marks: opening[1] ?? '', first: open };
    } else if (isPiece) {
      open = begin(start, 'plain', open?.kind === 'plain' ? open : undefined);
      open.text = line;
    } else if (open?.kind === 'markdown' && !(followsBlank && !isIndented)) {
      // What is indented belongs to a list's item, which is kept whole for longer.
      if (isOnGrid && open.text.length >= (isIndented ? 3 * GRID : LEAST))
        open = begin(start, 'markdown', open);
      open.text += line;
    } else if (!isBlank) {
      open = begin(start, 'markdown');
      open.text = line;
    }
    followsBlank = isBlank;
  }
  return all;
}
