import { gunzipSync, gzipSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { type DatabaseFormat, type Sql, upgrade } from '../storage/database.js';

/** Where a copy stands in the log: after so many entries, the last of which has this id. */
export interface Position {
  count: number;
  id: string;
}

export interface Snapshot extends Position {
  /** A changeset that inserts every row, gzipped. */
  rows: Buffer;
  /** The counters of AUTOINCREMENT, which no changeset carries. */
  sequences: string;
}

export const START: Position = { count: 0, id: '0'.repeat(36) };

/** One process's copy of a shared database, in a temporary file. It changes only by the entries of the log. */
export class Copy {
  private readonly sql: Sql = new DatabaseSync('');
  position: Position;

  constructor(format: DatabaseFormat, snapshot?: Snapshot) {
    const { sql } = this;
    upgrade(sql, format);
    this.position = { count: (snapshot ?? START).count, id: (snapshot ?? START).id };
    if (!snapshot) return;
    for (const table of [...this.tables(), 'sqlite_sequence']) sql.exec(`DELETE FROM ${table}`);
    this.apply(gunzipSync(snapshot.rows), this.position);
    sql.exec('DELETE FROM sqlite_sequence');
    sql.prepare('INSERT INTO sqlite_sequence SELECT key, value FROM json_each(?)').run(snapshot.sequences);
  }

  read<T>(work: (sql: Sql) => T): T {
    return work(this.sql);
  }

  /** Gives what some work would change, and changes nothing. `before` prepares for it, unrecorded. */
  rehearse<T>(work: (sql: Sql) => T, before = (): void => {}): { result: T; changes: Buffer } {
    const { sql } = this;
    sql.exec('BEGIN');
    try {
      before();
      const session = sql.createSession();
      try {
        return { result: work(sql), changes: Buffer.from(session.changeset()) };
      } finally {
        session.close();
      }
    } finally {
      if (sql.isTransaction) sql.exec('ROLLBACK');
    }
  }

  apply(changes: Uint8Array, position: Position): void {
    if (changes.length > 0 && !this.sql.applyChangeset(changes)) throw new Error('A change does not fit this copy.');
    this.position = position;
  }

  snapshot(): Snapshot & { bytes: number } {
    const { sql } = this;
    const forEach = (statement: (table: string) => string) => (): void =>
      sql.exec(this.tables().map(statement).join(';'));
    const { changes } = this.rehearse(
      forEach((table) => `INSERT INTO ${table} SELECT * FROM temp.saved_${table}`),
      forEach((table) => `CREATE TEMP TABLE saved_${table} AS SELECT * FROM ${table}; DELETE FROM ${table}`),
    );
    const { sequences } = sql.prepare('SELECT json_group_object(name, seq) AS sequences FROM sqlite_sequence').get();
    return { ...this.position, rows: gzipSync(changes, { level: 1 }), sequences, bytes: changes.length };
  }

  close(): void {
    if (this.sql.isOpen) this.sql.close();
  }

  private tables(): string[] {
    const query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";
    return this.sql
      .prepare(query)
      .all()
      .map(({ name }: { name: string }) => name);
  }
}
