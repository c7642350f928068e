import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Item, LogPage, LogRead, SessionTurns, TurnView } from '../protocol/generated';
import type { Link } from '../protocol/link';
import { Feed } from './feed';
import { PAGE_BYTES, weight } from './stretch';

const PAGE_ITEMS = 16;
const ITEM_BYTES = PAGE_BYTES / PAGE_ITEMS;
const LIMITS = { usual: 3 * PAGE_BYTES, most: 12 * PAGE_BYTES, paceMs: 1 };

/** A session as the daemon serves it. */
class Session {
  readonly turns: { view: TurnView; items: Item[] }[] = [];
  reads = 0;
  private wakers: (() => void)[] = [];

  get latest(): TurnView {
    return this.turns.at(-1)!.view;
  }

  begin(gap = 0): void {
    const last = this.turns.at(-1);
    if (last) last.view = { ...last.view, status: 'done', ended_at: 1 };
    const number = (last?.view.number ?? 0) + 1 + (last ? gap : 0);
    const view = { number, log: `s1/${number}`, message: `#${number}`, status: 'running', ended_at: null };
    this.turns.push({ view: view as TurnView, items: [] });
    this.write(0);
  }

  write(count: number, type: 'notice' | 'reasoning' = 'notice'): void {
    const { view, items } = this.turns.at(-1)!;
    for (let left = count; left > 0; left--) items.push({ type, text: `${view.number}.${items.length}` });
    this.wakers.splice(0).forEach((wake) => wake());
  }

  lines(): string[] {
    return this.turns.flatMap(({ view, items }) => [
      view.message,
      ...items.map((it) => ('text' in it ? it.text : '')),
      view.status,
    ]);
  }

  call = (async (method: string, params: LogRead & SessionTurns): Promise<TurnView[] | LogPage> => {
    this.reads++;
    const { before, cursor, limit, log, tail, wait } = params;
    if (method === 'session/turns') {
      return this.turns
        .map((it) => it.view)
        .filter((it) => it.number < (before ?? Infinity))
        .slice(-limit);
    }
    const turn = this.turns.find((it) => it.view.log === log)!;
    const length = () => turn.items.length * ITEM_BYTES;
    while (wait && cursor === length() && !turn.view.ended_at)
      await new Promise<void>((wake) => this.wakers.push(wake));
    const from = Math.max(cursor, tail ? length() - tail : 0);
    const next = Math.min(before ?? from + PAGE_BYTES, length());
    const start = before ? Math.max(next - PAGE_BYTES, 0) : from;
    const items = turn.items.slice(start / ITEM_BYTES, next / ITEM_BYTES);
    return { items, start, next, ended: !!turn.view.ended_at && next === length() };
  }) as unknown as Link['call'];
}

/** Someone who has a few rows in sight, around the row of one key, or at the end. */
class Reader {
  readonly feed: Feed;
  key: string | null = null;

  constructor(
    readonly session: Session,
    turn?: number,
  ) {
    this.feed = new Feed(session.call, { session: 's1' }, LIMITS);
    this.feed.open(turn);
    if (turn) this.key = `s1/${turn}`;
  }

  index(): number {
    const { rows } = this.feed.snapshot();
    return this.key ? rows.findIndex((row) => row.key === this.key) : rows.length - 1;
  }

  lines(): string[] {
    return this.feed.snapshot().rows.map((row) => {
      if ('turn' in row) return row.type === 'message' ? row.turn.message : row.turn.status;
      return 'text' in row ? row.text : '';
    });
  }

  async settle(): Promise<void> {
    this.feed.setLatest(this.session.latest);
    for (let before; before !== this.feed.snapshot();) {
      before = this.feed.snapshot();
      const [at, last] = [this.index(), before.rows.length - 1];
      this.feed.steer(Math.max(at - 3, 0), Math.min(at + 3, last), this.key ? 'still' : 'following');
      await vi.runAllTimersAsync();
    }
  }

  /** Gives the lines that it passes, until there are no more or it has passed `most`. */
  async walk(step: 1 | -1, most = Infinity): Promise<string[]> {
    const passed: string[] = [];
    for (
      let at = this.index();
      this.feed.snapshot().rows[at] && passed.length < most;
      at = this.index() + step
    ) {
      this.key = this.feed.snapshot().rows[at]!.key;
      await this.settle();
      passed.push(this.lines()[this.index()]!);
      expect(weight(this.feed.snapshot().parts)).toBeLessThanOrEqual(2 * LIMITS.usual + 3 * PAGE_BYTES);
    }
    return passed;
  }
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('a reader who joins at any time can walk through all of a session both ways, with no gap or repeat', async () => {
  const event = fc.record({
    begins: fc.boolean(),
    gap: fc.constantFrom(0, 0, 1, 20),
    items: fc.nat(70),
    looks: fc.boolean(),
    climbs: fc.constantFrom(0, 0, 0, 30),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(event, { minLength: 1, maxLength: 12 }), async (events) => {
      const session = new Session();
      session.begin();
      let reader: Reader | undefined;
      for (const { begins, gap, items, looks, climbs } of events) {
        if (begins) session.begin(gap);
        session.write(items);
        if (!looks) continue;
        await (reader ??= new Reader(session)).settle();
        await reader.walk(-1, climbs);
      }
      await (reader ??= new Reader(session)).settle();
      await reader.walk(1);
      expect((await reader.walk(-1)).reverse()).toEqual(session.lines());
      expect(await reader.walk(1)).toEqual(session.lines());
    }),
    { seed: 1, numRuns: 40 },
  );
}, 60_000);

test.each([
  [1, 100_000],
  [5000, 20],
])('%i turns of %i items open with no more reads than 100 items do', async (turns, items) => {
  const readsOf = async (turns: number, items: number) => {
    const session = new Session();
    for (let turn = 0; turn < turns; turn++) {
      session.begin();
      session.write(items);
    }
    const reader = new Reader(session);
    await reader.settle();
    expect(reader.lines().slice(-4)).toEqual(session.lines().slice(-4));
    return session.reads;
  };
  expect(await readsOf(turns, items)).toBeLessThanOrEqual(await readsOf(1, 100));
});

test('it opens at a turn, and reads on from there', async () => {
  const session = new Session();
  for (let turn = 0; turn < 30; turn++) {
    session.begin();
    session.write(40);
  }
  const reader = new Reader(session, 7);
  await reader.settle();
  expect(reader.feed.snapshot().hasLater).toBe(true);
  expect(await reader.walk(1, 100)).toEqual(session.lines().slice(6 * 42, 6 * 42 + 100));
});

test('a flood that folds into one row is bounded too', async () => {
  const session = new Session();
  session.begin();
  const reader = new Reader(session);
  for (const count of [100, 100, 100, 5000, 100]) {
    session.write(count, 'reasoning');
    await reader.settle();
    expect(weight(reader.feed.snapshot().parts)).toBeLessThanOrEqual(LIMITS.most + 2 * PAGE_BYTES);
  }
  expect(reader.lines().at(-2)).toMatch(/1\.5399$/);
});
