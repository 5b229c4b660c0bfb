import type { DatabaseFormat } from '../../storage/database.js';
import { searchableText } from './generation.js';
import { createSearchTables, createSourcesTable, tablesOf } from './tables.js';

/** AUTOINCREMENT, because tables are named by this id and a stale handle must not reach a later generation. */
export const INDEX_FORMAT: DatabaseFormat = {
  what: 'The embedded index',
  code: 'target_unavailable',
  // Each batch touches pages all over the tables of values: 32 MB of cache, and a checkpoint after 64 MB of log.
  pragmas: 'PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 16000',
  steps: [
    `
    CREATE TABLE generations (
      id INTEGER PRIMARY KEY AUTOINCREMENT,
      name TEXT NOT NULL UNIQUE,
      index_name TEXT NOT NULL,
      state TEXT NOT NULL CHECK (state IN ('building', 'ready', 'live', 'previous')),
      fingerprint TEXT NOT NULL,
      since INTEGER NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX one_live ON generations (index_name) WHERE state = 'live';
    CREATE TABLE removals (
      generation INTEGER NOT NULL, id TEXT NOT NULL, version INTEGER NOT NULL, at INTEGER NOT NULL,
      PRIMARY KEY (generation, id)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX removals_by_age ON removals (at);
    CREATE TABLE locks (index_name TEXT PRIMARY KEY, revision INTEGER NOT NULL, value TEXT NOT NULL) STRICT;`,
    (sql) => {
      for (const row of sql.prepare('SELECT id, name FROM generations').all()) createSourcesTable(sql, row);
    },
    (sql) => {
      sql.exec(
        'CREATE TABLE columns (id INTEGER PRIMARY KEY, generation INTEGER NOT NULL, definition TEXT NOT NULL) STRICT',
      );
      for (const generation of sql.prepare('SELECT id, name FROM generations').all()) {
        createSearchTables(sql, generation);
        // This format also folds letters such as ß and ø.
        const { documents, words } = tablesOf(generation);
        const index = sql.prepare(`REPLACE INTO ${words} (rowid, text) VALUES (?, ?)`);
        for (const { row, json } of sql.prepare(`SELECT row, json FROM ${documents}`).iterate())
          index.run(row, searchableText(JSON.parse(json)));
      }
    },
  ],
};
