import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { type TimeSpent, Timings } from '../documents/timings.js';
import { OrchestratorError } from '../errors.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import type { NewFailure } from '../runs/failures.js';
import type { History } from '../runs/history.js';
import type { RunLog } from '../runs/log.js';
import { blankReport, type Report, statusOf } from '../runs/report.js';
import { Standings } from '../runs/standings.js';
import { Tally } from '../runs/tally.js';
import type { Sql } from '../storage/database.js';
import { distinct, groupBy } from '../util/collections.js';
import type { Json } from '../util/json.js';
import { type Item, type Lane, Waiting } from './waiting.js';

/** The code of the warning that a run has if somebody cancelled its pass. */
export const PASS_CANCELLED = 'pass_cancelled';
/** The name of the cursor that holds `Accepted`. */
const ACCEPTED = 'accepted';

/** Counting more items than this takes long enough for the counts to be used again. */
const LONG_BACKLOG = 10_000;
const RECOUNT_MS = 2000;

/** When the last change was sorted into items, by which configuration, and when the last by any other was. */
type Accepted = { at: number; fingerprint: string; otherAt?: number };

/** Items to add for one index. */
export interface Addition {
  index: string;
  lane: Lane;
  texts: Iterable<string>;
}

/** What some finished items bring to their run. */
export interface Settlement {
  /** The keys that were built or removed, whether or not they failed, and the entities of their index. */
  tried?: { entities: string[]; keys: string[] };
  failures?: NewFailure[];
  /** A run whose failures are this one's too, and the cause that each of its own has joined. */
  pass?: { id: string; causes: Record<string, string> };
  timings?: TimeSpent;
  /** Work that follows from them. */
  additions?: Addition[];
}

interface Arrival {
  additions: Addition[];
  isAlone: boolean;
}

interface Arriving {
  arrivals: Arrival[];
  stored: Promise<(Report | undefined)[]>;
}

export interface Backlog {
  waiting: number;
  /** When the oldest of them was accepted. */
  since?: number;
}

/** The changes that wait, each on behalf of a run. Any process that has the state folder may work them off. */
export class ChangeQueue {
  /** Hears of each run that this process brings to its end. */
  onEnd: (report: Report) => void = () => {};
  private arriving: Arriving | undefined;
  private taken = new WeakSet<Item>();
  private counted: { backlogs: Map<string, Backlog>; at: number } | undefined;

  constructor(
    private readonly history: History,
    private readonly plans: IndexPlan[],
    private readonly mostWaiting: number,
    private readonly log: RunLog,
  ) {}

  /**
   * Unless somebody waits for their own report, changes join the newest run while that has not begun. Those that
   * come in one turn of the event loop share one wait for the disk.
   */
  async accept(additions: Addition[], isAlone: boolean): Promise<Report> {
    this.arriving ??= this.storeSoon();
    const { arrivals, stored } = this.arriving;
    const position = arrivals.push({ additions, isAlone }) - 1;
    const report = (await stored)[position];
    if (!report) {
      const message = `${this.mostWaiting} changes are already waiting (\`changes.max_waiting\`).`;
      throw new OrchestratorError('busy', message, 'Send the change again later. GET /changes shows why they wait.');
    }
    if (report.finishedAt) this.noteEnd(report);
    return report;
  }

  /** Waits until the changes that have come are stored, or refused. */
  async flushed(): Promise<void> {
    await this.arriving?.stored.catch(() => {});
  }

  async look<T>(read: (waiting: Waiting) => T): Promise<T | undefined> {
    const { database } = this.history;
    return database.exists ? database.read((sql) => read(new Waiting(sql))) : undefined;
  }

  /** Work on an item reads the store after this, and so after every change that was merged into it. */
  async take(choose: (waiting: Waiting) => Item[]): Promise<Item[]> {
    const { taken, begun } = await this.history.database.write((sql) => {
      const begun: Report[] = [];
      const waiting = new Waiting(sql);
      const items = choose(waiting);
      waiting.noteTaken(items);
      for (const item of items) this.taken.add(item);
      for (const run of distinct(items.map((item) => item.run))) {
        sql.prepare('UPDATE open_changes SET takes_more = 0 WHERE run = ?').run(run);
        const report = reportOf(sql, run);
        if (report.status === 'queued') begun.push(this.save(sql, run, { ...report, status: 'running' }));
      }
      return { taken: items, begun };
    });
    for (const report of begun) this.log.started(report);
    return taken;
  }

  /** After a loss of data, the numbers of the items under way are given to others, which they must not settle. */
  disownTaken(): void {
    this.taken = new WeakSet();
  }

  /** For an item that is still being worked on, and so keeps its run open. */
  extend(item: Item, { index, lane, texts }: Addition): Promise<void> {
    return this.history.database.write((sql) => {
      if (this.taken.has(item) && remainingOf(sql, item.run) !== undefined)
        new Waiting(sql).add(item.run, index, lane, texts);
    });
  }

  /** Those of some keys that an item's run has not had yet. */
  lacking({ run }: Item, index: string, keys: string[]): Promise<Set<string>> {
    return this.history.database.read((sql) => new Waiting(sql).lacking(run, index, keys));
  }

  /** Takes items off the queue. `count` is called for each of their runs, with those of that run. */
  async settle(items: Item[], count: (tally: Tally, own: Item[]) => Settlement = () => ({})): Promise<void> {
    const settled = await this.history.database.write((sql) => {
      const waiting = new Waiting(sql);
      return [...groupBy(waiting.finish(this.stillTaken(items)), ({ run }) => run)].map(([run, own]) => {
        const before = reportOf(sql, run);
        const tally = Tally.continuing(this.plans, before);
        const { tried, failures = [], pass, timings, additions = [] } = count(tally, own);
        for (const { index, lane, texts } of additions) waiting.add(run, index, lane, texts, true);
        if (tried) new Standings(sql).forget(tried.entities, tried.keys);
        if (pass) this.history.copyFailures(sql, pass.id, run, pass.causes);
        const after = { ...before, ...tally.toJSON(), timings: Timings.sum(before.timings, timings) };
        return { report: this.save(sql, run, after, failures), failures };
      });
    });
    for (const { report, failures } of settled) {
      this.log.failed(report, failures);
      if (report.finishedAt) this.noteEnd(report);
    }
  }

  putBack(items: Item[]): Promise<void> {
    return this.history.database.write((sql) => new Waiting(sql).moveToBack(this.stillTaken(items)));
  }

  /** Ends the runs that somebody has cancelled. */
  async dropCancelled(): Promise<void> {
    const { database } = this.history;
    const cancelled = (sql: Sql): { run: number }[] =>
      sql.prepare('SELECT run FROM open_changes JOIN runs ON number = run WHERE cancel').all();
    if (!database.exists || (await database.read(cancelled)).length === 0) return;
    const ended = await database.write((sql) =>
      cancelled(sql).map(({ run }) => this.end(sql, run, reportOf(sql, run), 'cancelled')),
    );
    for (const report of ended) this.noteEnd(report);
  }

  async backlog(): Promise<Backlog> {
    const { database } = this.history;
    return database.exists ? database.read(backlogOf) : { waiting: 0 };
  }

  /** By index. While the backlog is long, they may be two seconds old. */
  async backlogs(): Promise<Map<string, Backlog>> {
    const isLong = (await this.backlog()).waiting > LONG_BACKLOG;
    const backlogs = await this.look((waiting) => {
      if (isLong && this.counted && performance.now() - this.counted.at < RECOUNT_MS) return this.counted.backlogs;
      const fresh = new Map(this.plans.map(({ index: { name } }) => [name, waiting.backlogOf(name)]));
      this.counted = isLong ? { backlogs: fresh, at: performance.now() } : undefined;
      return fresh;
    });
    return backlogs ?? new Map();
  }

  /** Of the runs that are still open, how much each has left, and for which indices. */
  progress(ids: string[], indices: string[]): Promise<Map<string, { remaining: number; indices: string[] }>> {
    return this.history.database.read((sql) => {
      const query = `SELECT id, run, remaining FROM open_changes JOIN runs ON number = run WHERE id IN (SELECT value FROM json_each(?))`;
      const waitsFor = sql.prepare("SELECT 1 FROM waiting WHERE run = ? AND index_name = ? AND lane != 'done' LIMIT 1");
      const rows: { id: string; run: number; remaining: number }[] = sql.prepare(query).all(JSON.stringify(ids));
      return new Map(
        rows.map(({ id, run, remaining }) => [
          id,
          { remaining, indices: indices.filter((index) => waitsFor.get(run, index)) },
        ]),
      );
    });
  }

  readCursor(feed: string): Promise<Json | undefined> {
    return this.history.database.read((sql) => cursorOf(sql, feed));
  }

  saveCursor(feed: string, value: Json): Promise<void> {
    return this.history.database.write((sql) => putCursor(sql, feed, value));
  }

  /** When a process with another configuration last took a change. */
  async lastForeignChange(): Promise<number | undefined> {
    const { database } = this.history;
    return database.exists ? database.read((sql) => this.lastForeignIn(sql)) : undefined;
  }

  private lastForeignIn(sql: Sql): number | undefined {
    const last = cursorOf(sql, ACCEPTED) as Accepted | undefined;
    return last?.fingerprint === this.fingerprint ? last.otherAt : last?.at;
  }

  private stillTaken(items: Item[]): Item[] {
    return items.filter((item) => this.taken.has(item));
  }

  private get fingerprint(): string {
    return this.plans.map(({ index }) => index.fingerprint).join();
  }

  private storeSoon(): Arriving {
    const arrivals: Arrival[] = [];
    const stored = setImmediate().then(() => {
      this.arriving = undefined;
      return this.history.database.writeDurably((sql) => {
        const accepted: Accepted = { at: Date.now(), fingerprint: this.fingerprint, otherAt: this.lastForeignIn(sql) };
        putCursor(sql, ACCEPTED, accepted);
        return arrivals.map((arrival) => this.store(sql, arrival));
      });
    });
    return { arrivals, stored };
  }

  /** Gives nothing if the queue is full. */
  private store(sql: Sql, { additions, isAlone }: Arrival): Report | undefined {
    if (backlogOf(sql).waiting >= this.mostWaiting) return undefined;
    const open = isAlone ? undefined : sql.prepare('SELECT run FROM open_changes WHERE takes_more').get()?.run;
    const run: number = open ?? this.begin(sql, !isAlone);
    for (const { index, lane, texts } of additions) new Waiting(sql).add(run, index, lane, texts, lane === 'direct');
    return open === undefined ? this.save(sql, run, reportOf(sql, run)) : reportOf(sql, run);
  }

  private noteEnd(report: Report): void {
    this.counted = undefined;
    this.log.ended(report);
    this.onEnd(report);
  }

  private begin(sql: Sql, takesMore: boolean): number {
    const { number } = this.history.saveIn(sql, {
      ...blankReport(randomUUID(), 'changes'),
      ...new Tally(this.plans, false).toJSON(),
      startedAt: new Date().toISOString(),
    });
    sql.prepare('INSERT INTO open_changes VALUES (?, ?, 0, ?)').run(number, Date.now(), Number(takesMore));
    return number;
  }

  private save(sql: Sql, run: number, report: Report, failure: NewFailure[] = []): Report {
    this.history.saveIn(sql, report, undefined, { failure });
    if (remainingOf(sql, run) !== 0) return report;
    const isCancelled = report.warnings.some(({ code }) => code === PASS_CANCELLED);
    return this.end(sql, run, report, isCancelled ? 'cancelled' : statusOf(report.counts));
  }

  private end(sql: Sql, run: number, report: Report, status: Report['status']): Report {
    new Waiting(sql).dropRun(run);
    this.history.saveIn(sql, { ...report, status, finishedAt: new Date().toISOString() });
    return reportOf(sql, run);
  }
}

export function cursorOf(sql: Sql, feed: string): Json | undefined {
  const row = sql.prepare('SELECT json FROM cursors WHERE feed = ?').get(feed);
  return row && JSON.parse(row.json);
}

export function putCursor(sql: Sql, feed: string, value: Json): void {
  sql.prepare('REPLACE INTO cursors VALUES (?, ?)').run(feed, JSON.stringify(value));
}

function reportOf(sql: Sql, run: number): Report {
  return JSON.parse(sql.prepare('SELECT report FROM runs WHERE number = ?').get(run).report);
}

function remainingOf(sql: Sql, run: number): number | undefined {
  return sql.prepare('SELECT remaining FROM open_changes WHERE run = ?').get(run)?.remaining;
}

function backlogOf(sql: Sql): Backlog {
  const { waiting, since } = sql
    .prepare('SELECT sum(remaining) AS waiting, min(since) AS since FROM open_changes')
    .get();
  return { waiting: waiting ?? 0, since: since ?? undefined };
}
