// Reads as much of a session or a log as is near the reader, and forgets the rest. Every read names a cursor and is
// sent again after a lost connection, so nothing is missed or repeated.

import type { LogId, LogPage, TurnView } from '../protocol/generated';
import type { Link, Params } from '../protocol/link';
import { type Row, rowsOf } from './rows';
import {
  firstPage,
  lastPage,
  NO_PAGE,
  PAGE_BYTES,
  type Part,
  weight,
  withEarlier,
  withLater,
  withoutFirst,
  withoutLast,
} from './stretch';

export type Subject = { session: string; log?: never } | { log: LogId; session?: never };

export interface Snapshot {
  parts: Part[];
  rows: Row[];
  /** The rows last changed at their start. */
  isShifted: boolean;
  hasEarlier: boolean;
  /** The end is not in memory. */
  hasLater: boolean;
  error: Error | null;
}

export interface Limits {
  /** Past this many bytes, pages that are out of sight go. */
  usual: number;
  /** Folded rows can hold any amount in sight. Past this, pages go anyway, and earlier ones are read only on request. */
  most: number;
  /** The pause between two reads of a live log, which leaves the page time for the person. */
  paceMs: number;
}

export const LIMITS: Limits = { usual: 5 * PAGE_BYTES, most: 32 * PAGE_BYTES, paceMs: 40 };
const END = Number.MAX_SAFE_INTEGER;
const TURNS_AT_ONCE = 8;
const EMPTY: Snapshot = {
  parts: [],
  rows: [],
  isShifted: false,
  hasEarlier: false,
  hasLater: false,
  error: null,
};

type Job = 'earlier' | 'later';

export class Feed {
  private state = EMPTY;
  private latest: TurnView | null = null;
  /** The last log has more than was read. */
  private isBehind = false;
  private reader = { isNearEnd: true, follows: true };
  private readonly jobs = new Map<Job, AbortController>();
  private readonly listeners = new Set<() => void>();

  constructor(
    private readonly call: Link['call'],
    private readonly subject: Subject,
    private readonly limits = LIMITS,
  ) {}

  snapshot = (): Snapshot => this.state;

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** Starts anew: at the start of `turn`, or else at the end. */
  open(turn?: number): void {
    this.close();
    this.reader = { isNearEnd: true, follows: !turn };
    this.run('later', async (signal) => {
      const [found] = turn ? await this.turns(turn + 1, 1, signal) : [];
      const { log } = this.subject;
      let parts: Part[];
      if (found) parts = [partOf(found.log, found, await this.read({ log: found.log }, signal))];
      else if (log) parts = [partOf(log, null, await this.read({ log, before: END }, signal))];
      else parts = await this.partsBefore(null, signal);
      this.isBehind = !!found && parts.some((part) => isFull(lastPage(part)));
      this.show(parts);
      await this.readOn(signal);
    });
  }

  close(): void {
    this.stop('earlier');
    this.stop('later');
  }

  /** The session's watch tells of a new turn, and of the state of the latest. */
  setLatest(given: TurnView): void {
    // The log has the reply, which can be large.
    const turn = { ...given, text: '' };
    if (turn.number < (this.latest?.number ?? 0) || JSON.stringify(turn) === JSON.stringify(this.latest))
      return;
    this.latest = turn;
    if (this.state.parts.length === 0) return;
    this.show(this.state.parts);
    this.resume();
  }

  /** The rows `from` to `to` are in sight, or nearly. */
  steer(from: number, to: number, motion: 'following' | 'scrolling' | 'still'): void {
    const { parts, rows, hasEarlier, error } = this.state;
    if (parts.length === 0 || error) return;
    this.reader = { isNearEnd: to >= rows.length - 1, follows: motion === 'following' };
    const size = weight(parts);
    // Taking rows from above someone who is scrolling down would shake the list.
    const front =
      size > this.limits.usual && from > 0 && motion !== 'scrolling' && withoutFirst(parts, rows[from - 1]);
    if (front) return this.dropFront(front);
    const back = size > 2 * this.limits.usual && rows[to + 1] && withoutLast(parts, rows[to + 1]);
    if (back) return this.dropBack(back);
    if (from === 0 && hasEarlier && size < this.limits.most) this.earlier();
    this.resume();
  }

  earlier = (): void => {
    const back = weight(this.state.parts) >= this.limits.most && withoutLast(this.state.parts);
    if (back) this.dropBack(back);
    this.run('earlier', async (signal) => {
      const [first] = this.state.parts;
      if (!first) return;
      const { start } = firstPage(first);
      if (start > 0) {
        const page = await this.read({ log: first.log, before: start }, signal);
        const [now = first, ...rest] = this.state.parts;
        this.finish('earlier', [withEarlier(now, page), ...rest]);
      } else {
        const before = await this.partsBefore(first.turn?.number ?? 1, signal);
        this.finish('earlier', [...before, ...this.state.parts]);
      }
    });
  };

  private resume(): void {
    if (!this.state.error) this.run('later', (signal) => this.readOn(signal));
  }

  private async readOn(signal: AbortSignal): Promise<void> {
    for (let last; (last = this.state.parts.at(-1));) {
      const [{ parts, hasLater }, { next, ended }, { turn, log }] = [this.state, lastPage(last), last];
      const size = weight(parts);
      const { isNearEnd, follows } = this.reader;
      if (ended && !hasLater) break;
      if (hasLater && !follows && (!isNearEnd || size >= this.limits.most)) break;
      if (!ended) {
        // Someone who follows a flood is spared what would only rush past.
        const tail = follows ? this.limits.most : null;
        const page = await this.read({ log, cursor: next, wait: true, tail }, signal);
        this.isBehind =
          !page.ended && (isFull(page) || (!this.reader.follows && size > 2 * this.limits.usual));
        if (page.start === next) this.changeLast((part) => withLater(part, page));
        else {
          this.stop('earlier');
          this.show([partOf(log, turn, page)]);
        }
        if (!page.ended) await pause(this.limits.paceMs, signal);
      } else if (turn && turn.ended_at === null) {
        // The watch has skipped how it ended.
        const [final = turn] = await this.turns(turn.number + 1, 1, signal);
        this.changeLast((part) => ({ ...part, turn: { ...final, ended_at: final.ended_at ?? 0 } }));
      } else if (turn && this.latest) {
        const following =
          this.latest.number === turn.number + 1 ? this.latest : await this.turnAfter(turn, signal);
        const page = following.ended_at ? await this.read({ log: following.log }, signal) : NO_PAGE;
        this.isBehind = isFull(page);
        this.show([...this.state.parts, partOf(following.log, following, page)]);
      }
      const front =
        weight(this.state.parts) > this.limits.most + PAGE_BYTES && withoutFirst(this.state.parts);
      if (front) {
        await pause(this.limits.paceMs, signal);
        this.dropFront(withoutFirst(this.state.parts) ?? this.state.parts);
      }
    }
    this.jobs.delete('later');
  }

  /** The ends of a few turns, which join up with each other and with the turn `before`. */
  private async partsBefore(before: number | null, signal: AbortSignal): Promise<Part[]> {
    const parts: Part[] = [];
    for (const turn of (await this.turns(before, TURNS_AT_ONCE, signal)).toReversed()) {
      const page = await this.read({ log: turn.log, before: END }, signal);
      parts.unshift(partOf(turn.log, turn, page));
      if (page.start > 0 || weight(parts) > PAGE_BYTES / 4) break;
    }
    return parts;
  }

  /** Numbers have gaps where a queued message was taken back. */
  private async turnAfter({ number }: TurnView, signal: AbortSignal): Promise<TurnView> {
    for (let before = number + 1 + TURNS_AT_ONCE; ; before += TURNS_AT_ONCE) {
      const found = (await this.turns(before, TURNS_AT_ONCE, signal)).find((turn) => turn.number > number);
      if (found) return found;
      if (this.latest && before > this.latest.number) return this.latest;
    }
  }

  private async turns(before: number | null, limit: number, signal: AbortSignal): Promise<TurnView[]> {
    const turns = await this.call(
      'session/turns',
      { session: this.subject.session ?? '', before, limit },
      signal,
    );
    signal.throwIfAborted();
    return turns;
  }

  private async read(
    params: Partial<Params<'log/read'>> & { log: LogId },
    signal: AbortSignal,
  ): Promise<LogPage> {
    const page = await this.call('log/read', { cursor: 0, wait: false, ...params }, signal);
    signal.throwIfAborted();
    return page;
  }

  private run(job: Job, work: (signal: AbortSignal) => Promise<void>): void {
    if (this.jobs.has(job)) return;
    const controller = new AbortController();
    this.jobs.set(job, controller);
    work(controller.signal).catch((error: Error) => {
      if (controller.signal.aborted) return;
      this.close();
      this.publish({ ...this.state, error });
    });
  }

  private stop(job: Job): void {
    this.jobs.get(job)?.abort();
    this.jobs.delete(job);
  }

  private finish(job: Job, parts: Part[]): void {
    this.jobs.delete(job);
    this.show(parts, true);
  }

  private dropFront(parts: Part[]): void {
    this.stop('earlier');
    this.show(parts, true);
  }

  private dropBack(parts: Part[]): void {
    this.stop('later');
    this.isBehind = true;
    this.reader = { isNearEnd: false, follows: false };
    this.show(parts);
  }

  private changeLast(change: (part: Part) => Part): void {
    const { parts } = this.state;
    this.show(parts.map((part, index) => (index === parts.length - 1 ? change(part) : part)));
  }

  private show(given: Part[], isShifted = false): void {
    const { latest } = this;
    const parts = given.map((part) =>
      latest?.log === part.log && part.turn !== latest ? { ...part, turn: latest } : part,
    );
    const [first, last] = [parts[0], parts.at(-1)];
    this.publish({
      parts,
      rows: rowsOf(parts),
      isShifted,
      hasEarlier: !!first && (firstPage(first).start > 0 || (first.turn?.number ?? 1) > 1),
      hasLater:
        !!last &&
        ((this.isBehind && !lastPage(last).ended) || (last.turn?.number ?? 0) < (latest?.number ?? 0)),
      error: null,
    });
  }

  private publish(state: Snapshot): void {
    this.state = state;
    this.listeners.forEach((listener) => listener());
  }
}

function partOf(log: LogId, turn: TurnView | null, page: LogPage): Part {
  return { log, turn, pages: [page], origin: page.start };
}

function isFull(page: LogPage): boolean {
  return !page.ended && page.next - page.start >= PAGE_BYTES - 4;
}

async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}
