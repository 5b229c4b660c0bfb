import type { Problem } from '../errors.js';
import type { Sql, Transactions } from '../storage/database.js';
import type { DoneBatch } from './done.js';
import type { NewFailure } from './failures.js';
import type { Presence } from './presence.js';
import type { Difference, Failure, FailureRecord, PastFailure, Report, RunKind, RunStatus } from './report.js';
import { type Standing, Standings } from './standings.js';

export const INTERRUPTED: Problem = {
  code: 'interrupted',
  message: 'The process ended before the run did.',
  remedy: 'Run the same command again, or retry this run. An index-all goes on where it stopped.',
};

/** What an index-all needs, beside its finished keys, to go on after an interruption. */
export interface Checkpoint {
  /** Stands for the configuration and data that the keys were finished under. */
  signature: string;
  indices: Record<string, IndexProgress>;
}

export interface IndexProgress {
  /** Where the finished keys were written. */
  generation: string;
  /** When the last of them was. */
  at: number;
  isFinished?: boolean;
}

export interface SavedRun {
  report: Report;
  checkpoint?: Checkpoint;
  savedAt: number;
}

export interface Findings {
  failure: Failure;
  difference: Difference;
}

/** What one batch adds to a run. It is saved with the report, whole or not at all. */
export interface Additions {
  failure?: NewFailure[];
  difference?: Difference[];
  done?: DoneBatch[];
}

const NUMBER = '(SELECT number FROM runs WHERE id = ?)';
const PAST_FAILURES = 'SELECT runs.id, saved_at, json, detail FROM findings JOIN runs ON number = run';

const DONE_AT_ONCE = 100;

/** The runs of every process that shares a state folder or a queue. */
export class History {
  constructor(
    readonly database: Transactions,
    private readonly presence: Presence,
    private readonly kept: number,
  ) {}

  /** Gives what another process wishes: that the run be cancelled, or be left to it, since it took this one for dead. */
  save(report: Report, checkpoint?: Checkpoint, additions?: Additions): Promise<'cancel' | 'leave' | undefined> {
    return this.database.write((sql) => {
      this.presence.announce();
      if (sql.prepare('SELECT 1 FROM runs WHERE id = ? AND owner IS NOT ?').get(report.id, this.presence.id))
        return 'leave';
      if (this.saveIn(sql, report, checkpoint, additions).cancel === 0) return undefined;
      // The wish came as the run was ending, and whoever continued it would not know.
      if (report.resumable) this.put(sql, { ...report, status: 'cancelled', error: undefined, resumable: undefined });
      return 'cancel';
    });
  }

  /** As part of a larger transaction. */
  saveIn(sql: Sql, report: Report, checkpoint?: Checkpoint, additions: Additions = {}): RunRow {
    const { failure: failures = [], difference: differences = [], done = [] } = additions;
    const standings = new Standings(sql);
    standings.noteFailures(
      report,
      failures.map(({ failure }) => failure),
    );
    const row = this.put(sql, report, checkpoint);
    const addFinding = sql.prepare('INSERT INTO findings VALUES (NULL, ?, ?, ?, ?, ?, ?)');
    for (const { failure, detail = null } of failures)
      addFinding.run(row.number, 'failure', JSON.stringify(failure), failure.id, failure.cause, detail);
    for (const one of differences) addFinding.run(row.number, 'difference', JSON.stringify(one), null, null, null);
    const addDone = sql.prepare('INSERT INTO done VALUES (NULL, ?, ?, ?)');
    for (const batch of done) addDone.run(row.number, batch.entity, JSON.stringify(batch));
    if (report.finishedAt) this.prune(sql, report);
    return row;
  }

  /** As part of a larger transaction: gives a run the failures of another too. `causes` has the cause that each joins. */
  copyFailures(sql: Sql, from: string, to: number, causes: Record<string, string>): void {
    const joined = `?2 ->> ('$."' || cause || '"')`;
    sql
      .prepare(`INSERT INTO findings SELECT NULL, ?1, type, json_set(json, '$.cause', ${joined}), id, ${joined}, detail
        FROM findings WHERE run = (SELECT number FROM runs WHERE id = ?3) AND type = 'failure' ORDER BY rowid`)
      .run(to, JSON.stringify(causes), from);
  }

  /** The newest first. An empty list leaves nothing out. */
  page(kinds: RunKind[], statuses: RunStatus[], offset: number, limit = -1): Promise<SavedRun[]> {
    const among = (column: string, list: string): string =>
      `(${list} = '[]' OR ${column} IN (SELECT value FROM json_each(${list})))`;
    return this.list(
      `number IN (SELECT number FROM runs INDEXED BY runs_by_kind WHERE ${among('kind', '?1')} AND ${among('status', '?2')}
        ORDER BY number DESC LIMIT ?3 OFFSET ?4)`,
      JSON.stringify(kinds),
      JSON.stringify(statuses),
      limit,
      offset,
    );
  }

  /** By entity. */
  async standings(entities: string[]): Promise<Map<string, Standing>> {
    if (!this.database.exists) return new Map();
    await this.markInterrupted();
    return this.database.read((sql) => new Map(entities.map((name) => [name, new Standings(sql).of(name)])));
  }

  /** How many runs have ended, in any process. */
  async endings(): Promise<number> {
    return this.database.exists ? this.database.read((sql) => sql.prepare('SELECT count FROM endings').get().count) : 0;
  }

  async noteRetry(id: string, by: string): Promise<void> {
    const query = "UPDATE runs SET report = json_set(report, '$.retriedBy', ?) WHERE id = ?";
    await this.database.write((sql) => sql.prepare(query).run(by, id));
  }

  private async list(filter: string, ...parameters: (string | number)[]): Promise<SavedRun[]> {
    if (!this.database.exists) return [];
    await this.markInterrupted();
    const rows = await this.database.read((sql) =>
      sql
        .prepare(`SELECT report, checkpoint, saved_at FROM runs WHERE ${filter} ORDER BY number DESC`)
        .all(...parameters),
    );
    return rows.map(toSaved);
  }

  async get(id: string): Promise<SavedRun | undefined> {
    return (await this.list('id = ?', id))[0];
  }

  resumable(): Promise<SavedRun[]> {
    return this.list("shelf = 'resumable'");
  }

  /** Makes a resumable run this process's own, unless another was first. Its failures will be tried again. */
  claim(id: string): Promise<boolean> {
    return this.database.write((sql) => {
      this.presence.announce();
      const claim = sql.prepare(
        "UPDATE runs SET owner = ?, cancel = 0, shelf = 'open' WHERE id = ? AND shelf = 'resumable'",
      );
      if (claim.run(this.presence.id, id).changes === 0) return false;
      sql.prepare(`DELETE FROM findings WHERE run = ${NUMBER}`).run(id);
      return true;
    });
  }

  /** Gives up the progress of a run that nobody is working on. */
  abandon(id: string): Promise<void> {
    return this.database.write((sql) => this.abandonIn(sql, id));
  }

  /** In one step, since the run may be passing from one process to another. */
  cancel(id: string): Promise<void> {
    return this.database.write((sql) => {
      this.abandonIn(sql, id);
      sql.prepare("UPDATE runs SET cancel = 1 WHERE id = ? AND shelf = 'open'").run(id);
    });
  }

  private abandonIn(sql: Sql, id: string): void {
    const row = sql.prepare("SELECT report FROM runs WHERE id = ? AND shelf = 'resumable'").get(id);
    if (row) this.put(sql, { ...JSON.parse(row.report), resumable: undefined });
  }

  findings<Type extends keyof Findings>(
    id: string,
    type: Type,
    offset: number,
    limit: number,
    cause?: string,
  ): Promise<Findings[Type][]> {
    const query = `SELECT json FROM findings WHERE run = ${NUMBER} AND type = ? ${cause ? 'AND cause = ?' : ''}
      ORDER BY rowid LIMIT ? OFFSET ?`;
    return this.database.read((sql) =>
      sql
        .prepare(query)
        .all(id, type, ...(cause ? [cause] : []), limit, offset)
        .map(({ json }: { json: string }) => JSON.parse(json)),
    );
  }

  /** Among the runs that are kept, and for one of some entities. */
  async lastFailure(key: string, entities: string[]): Promise<PastFailure | undefined> {
    if (!this.database.exists) return undefined;
    const query = `${PAST_FAILURES}
      WHERE type = 'failure' AND json ->> 'key' = ? AND json ->> 'entity' IN (SELECT value FROM json_each(?))
      ORDER BY findings.rowid DESC LIMIT 1`;
    const row = await this.database.read((sql) => sql.prepare(query).get(key, JSON.stringify(entities)));
    return row && toPast(row);
  }

  /** A pass shares its failures with the runs of its changes, and is the first to have them. */
  async failure(id: string): Promise<FailureRecord | undefined> {
    if (!this.database.exists) return undefined;
    const query = `${PAST_FAILURES} WHERE findings.id = ? ORDER BY findings.rowid LIMIT 1`;
    const row = await this.database.read((sql) => sql.prepare(query).get(id));
    return row && { ...toPast(row), ...(row.detail && { detail: row.detail }) };
  }

  /** The batches that earlier attempts at a run have finished, in that order. */
  async *done(id: string, entity: string): AsyncIterable<{ position: number; batch: DoneBatch }[]> {
    const query = `SELECT position, json FROM done
      WHERE run = ${NUMBER} AND entity = ? AND position > ? ORDER BY position LIMIT ${DONE_AT_ONCE}`;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: { position: number; json: string }[] = await this.database.read((sql) =>
        sql.prepare(query).all(id, entity, after),
      );
      yield rows.map(({ position, json }) => ({ position, batch: JSON.parse(json) }));
      after = rows.at(-1)?.position;
    }
  }

  async forgetBatches(positions: number[]): Promise<void> {
    const query = 'DELETE FROM done WHERE position IN (SELECT value FROM json_each(?))';
    if (positions.length > 0) await this.database.write((sql) => sql.prepare(query).run(JSON.stringify(positions)));
  }

  async forgetDone(id: string, entities: string[]): Promise<void> {
    const query = `DELETE FROM done WHERE run = ${NUMBER} AND entity IN (SELECT value FROM json_each(?))`;
    await this.database.write((sql) => sql.prepare(query).run(id, JSON.stringify(entities)));
  }

  private put(sql: Sql, report: Report, checkpoint?: Checkpoint, savedAt = Date.now()): RunRow {
    // Changes belong to no process: whichever is running works them off.
    const owner = report.finishedAt || report.kind === 'changes' ? null : this.presence.id;
    // A run that has ended may be saved again.
    if (report.finishedAt && !sql.prepare("SELECT 1 FROM runs WHERE id = ? AND shelf != 'open'").get(report.id)) {
      new Standings(sql).noteEnd(report);
      sql.exec('UPDATE endings SET count = count + 1');
    }
    const row = sql
      .prepare(`INSERT INTO runs (id, shelf, owner, saved_at, checkpoint, report, kind, status)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
        ON CONFLICT (id) DO UPDATE SET shelf = ?2, owner = ?3, saved_at = ?4, checkpoint = ?5, report = ?6, status = ?8
        RETURNING number, cancel`)
      .all(
        report.id,
        shelfOf(report),
        owner,
        savedAt,
        checkpoint ? JSON.stringify(checkpoint) : null,
        JSON.stringify(report),
        report.kind,
        report.status,
      )[0];
    if (report.finishedAt && !report.resumable) sql.prepare('DELETE FROM done WHERE run = ?').run(row.number);
    return row;
  }

  private prune(sql: Sql, report: Report): void {
    const old = sql.prepare(
      'SELECT number FROM runs WHERE shelf = ? AND id != ? ORDER BY number DESC LIMIT -1 OFFSET ?',
    );
    for (const { number } of old.all(shelfOf(report), report.id, this.kept - 1)) {
      sql.exec(`DELETE FROM findings WHERE run = ${number}; DELETE FROM done WHERE run = ${number};
        DELETE FROM runs WHERE number = ${number}`);
    }
  }

  /** Ends the runs whose process is gone. */
  private async markInterrupted(): Promise<void> {
    const orphans = (sql: Sql): (SavedRow & Pick<RunRow, 'cancel'>)[] =>
      sql
        .prepare('SELECT owner, cancel, report, checkpoint, saved_at FROM runs WHERE owner IS NOT NULL AND owner != ?')
        .all(this.presence.id)
        .filter(({ owner }: { owner: string }) => this.presence.of(owner) !== 'alive');
    if ((await this.database.read(orphans)).length === 0) return;
    await this.database.write((sql) => {
      for (const row of orphans(sql)) {
        const { report, savedAt, ...saved } = toSaved(row);
        const checkpoint = row.cancel ? undefined : saved.checkpoint;
        const ending: Partial<Report> = row.cancel ? { status: 'cancelled' } : { status: 'failed', error: INTERRUPTED };
        const ended = { ...report, ...ending, finishedAt: new Date(savedAt).toISOString(), waiting: undefined };
        this.put(sql, { ...ended, resumable: checkpoint && true }, checkpoint, savedAt);
      }
    });
  }
}

interface RunRow {
  number: number;
  cancel: number;
}

interface SavedRow {
  report: string;
  checkpoint: string | null;
  saved_at: number;
}

function toPast({ id, saved_at, json }: { id: string; saved_at: number; json: string }): PastFailure {
  return { ...JSON.parse(json), run: id, at: new Date(saved_at).toISOString() };
}

function toSaved({ report, checkpoint, saved_at }: SavedRow): SavedRun {
  return { report: JSON.parse(report), checkpoint: checkpoint ? JSON.parse(checkpoint) : undefined, savedAt: saved_at };
}

/** Each shelf is pruned by itself, so that a stream of good updates pushes out neither a rebuild nor a failure. */
function shelfOf({ kind, status, finishedAt, resumable }: Report): string {
  if (!finishedAt) return 'open';
  return resumable ? 'resumable' : `${kind} ${status === 'succeeded' ? 'good' : 'bad'}`;
}
