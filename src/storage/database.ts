import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import { type ErrorCode, messageOf, OrchestratorError } from '../errors.js';

export type Sql = DatabaseSyncInstance;

const BUSY_TIMEOUT_MS = 30_000;
const WAL_ATTEMPTS = 50;
const WAL_PAUSE_MS = 20;

export interface DatabaseFormat {
  /** As the subject of a message. */
  what: string;
  code: ErrorCode;
  /** For each connection. */
  pragmas?: string;
  /** Each brings a file from one version of the format to the next, the first from nothing. */
  steps: (string | ((sql: Sql) => void))[];
}

/** A database that other processes use too. */
export interface Transactions {
  /** Lets a reader find that there is nothing without creating it. */
  readonly exists: boolean;
  /** Runs on one snapshot. */
  read<T>(work: (sql: Sql) => T): Promise<T>;
  /** `work` may be run again, if another process came in between. */
  write<T>(work: (sql: Sql) => T): Promise<T>;
  /** As `write`, but it also survives a loss of power, at the cost of a wait for the disk. */
  writeDurably<T>(work: (sql: Sql) => T): Promise<T>;
}

/** A SQLite file, opened on first use. */
export class Database implements Transactions {
  readonly #file: string;
  readonly #format: DatabaseFormat;
  #connection: Promise<Sql> | undefined;
  #closed = false;

  constructor(file: string, format: DatabaseFormat) {
    this.#file = file;
    this.#format = format;
  }

  get exists(): boolean {
    return this.#connection !== undefined || existsSync(this.#file);
  }

  read<T>(work: (sql: Sql) => T): Promise<T> {
    return this.#run('DEFERRED', work);
  }

  /** Takes the write lock first: SQLite does not wait for a lock that a reader asks for midway. */
  write<T>(work: (sql: Sql) => T): Promise<T> {
    return this.#run('IMMEDIATE', work);
  }

  writeDurably<T>(work: (sql: Sql) => T): Promise<T> {
    return this.#run('IMMEDIATE', work, true);
  }

  async close(): Promise<void> {
    this.#closed = true;
    const sql = await this.#connection?.catch(() => undefined);
    if (sql?.isOpen) sql.close();
  }

  async #run<T>(mode: TransactionMode, work: (sql: Sql) => T, isDurable = false): Promise<T> {
    if (this.#closed) throw new OrchestratorError('closed', `${this.#format.what} is closed`, 'Create a new instance.');
    try {
      this.#connection ??= this.#connect().catch((error: unknown) => {
        this.#connection = undefined;
        throw error;
      });
      const sql = await this.#connection;
      if (isDurable) sql.exec('PRAGMA synchronous = FULL');
      try {
        return transaction(sql, mode, work);
      } finally {
        if (isDurable) sql.exec('PRAGMA synchronous = NORMAL');
      }
    } catch (error) {
      if (error instanceof OrchestratorError) throw error;
      throw new OrchestratorError(
        this.#format.code,
        `${this.#format.what} cannot be used: ${messageOf(error)}`,
        'Check that `state_dir` is writable and has room. If the file is damaged, delete it and run index-all.',
        { file: this.#file },
      );
    }
  }

  async #connect(): Promise<Sql> {
    const { DatabaseSync } = await import('@photostructure/sqlite');
    mkdirSync(dirname(this.#file), { recursive: true });
    const sql = new DatabaseSync(this.#file, { timeout: BUSY_TIMEOUT_MS });
    try {
      const version = versionOf(sql);
      if (version > this.#format.steps.length) throw this.#tooNew(version);
      await useWriteAheadLog(sql);
      sql.exec(this.#format.pragmas ?? '');
      if (version < this.#format.steps.length) transaction(sql, 'IMMEDIATE', () => upgrade(sql, this.#format));
      return sql;
    } catch (error) {
      sql.close();
      throw error;
    }
  }

  #tooNew(version: number): OrchestratorError {
    return new OrchestratorError(
      this.#format.code,
      `${this.#format.what} has format ${version}, and this version reads format ${this.#format.steps.length}`,
      'Upgrade this package, or delete the file and run index-all.',
      { file: this.#file },
    );
  }
}

type TransactionMode = 'DEFERRED' | 'IMMEDIATE';

function transaction<T>(sql: Sql, mode: TransactionMode, work: (sql: Sql) => T): T {
  sql.exec(`BEGIN ${mode}`);
  try {
    const result = work(sql);
    sql.exec('COMMIT');
    return result;
  } finally {
    if (sql.isTransaction) sql.exec('ROLLBACK');
  }
}

function versionOf(sql: Sql): number {
  return sql.prepare('PRAGMA user_version').get().user_version;
}

export function upgrade(sql: Sql, { steps }: DatabaseFormat): void {
  // Another process may have done it while we waited for the lock.
  for (let version = versionOf(sql); version < steps.length; version++) {
    const step = steps[version] as DatabaseFormat['steps'][number];
    if (typeof step === 'string') sql.exec(step);
    else step(sql);
    sql.exec(`PRAGMA user_version = ${version + 1}`);
  }
}

/** When two processes switch a new file over at once, SQLite fails one of them without waiting. */
async function useWriteAheadLog(sql: Sql): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      sql.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
      return;
    } catch (error) {
      if (attempt === WAL_ATTEMPTS) throw error;
      await sleep(WAL_PAUSE_MS);
    }
  }
}
