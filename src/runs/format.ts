import type { DatabaseFormat } from '../storage/database.js';
import { addCausesAndStandings, doneKeysToBatches } from './upgrade.js';

/**
 * Changes wait in the file of the runs, so that taking one off and counting it are one step. Every table needs a
 * primary key, or its changes would not reach the other processes of a queue.
 */
export const RUNS_FORMAT: DatabaseFormat = {
  what: 'The record of runs',
  code: 'state_unavailable',
  steps: [
    `CREATE TABLE runs (
      number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, shelf TEXT NOT NULL,
      owner TEXT, cancel INTEGER NOT NULL DEFAULT 0, saved_at INTEGER NOT NULL, checkpoint TEXT, report TEXT NOT NULL
    ) STRICT;
    CREATE INDEX runs_by_shelf ON runs (shelf, number);
    CREATE INDEX unfinished_runs ON runs (owner) WHERE owner IS NOT NULL;
    CREATE TABLE findings (run INTEGER NOT NULL, type TEXT NOT NULL, json TEXT NOT NULL) STRICT;
    CREATE INDEX findings_by_run ON findings (run, type);
    CREATE TABLE done (
      run INTEGER NOT NULL, entity TEXT NOT NULL, key TEXT NOT NULL, outcome TEXT NOT NULL, PRIMARY KEY (run, entity, key)
    ) STRICT, WITHOUT ROWID;`,
    `CREATE TABLE open_changes (
      run INTEGER PRIMARY KEY, since INTEGER NOT NULL, remaining INTEGER NOT NULL, takes_more INTEGER NOT NULL
    ) STRICT;
    CREATE INDEX open_changes_by_size ON open_changes (remaining);
    CREATE TABLE waiting (
      number INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL, index_name TEXT NOT NULL, lane TEXT NOT NULL,
      item TEXT NOT NULL, tries INTEGER NOT NULL DEFAULT 0, UNIQUE (index_name, item, run)
    ) STRICT;
    CREATE INDEX waiting_by_lane ON waiting (index_name, lane);
    CREATE INDEX waiting_by_run ON waiting (run, index_name, lane);
    CREATE TABLE cursors (feed TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;`,
    `ALTER TABLE runs ADD kind TEXT;
    ALTER TABLE runs ADD status TEXT;
    CREATE INDEX runs_by_kind ON runs (kind, status);
    ALTER TABLE findings ADD id TEXT;
    ALTER TABLE findings ADD cause TEXT;
    ALTER TABLE findings ADD detail TEXT;
    CREATE INDEX failures_by_id ON findings (id) WHERE id IS NOT NULL;
    CREATE INDEX failures_by_cause ON findings (run, type, cause) WHERE cause IS NOT NULL;
    CREATE TABLE standings (entity TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
    CREATE TABLE failing (
      entity TEXT NOT NULL, key TEXT NOT NULL, run TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (entity, key)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX failing_by_age ON failing (entity, at);
    CREATE TABLE endings (count INTEGER NOT NULL) STRICT;
    INSERT INTO endings VALUES (0);`,
    addCausesAndStandings,
    `CREATE TABLE keyed (
      position INTEGER PRIMARY KEY, run INTEGER NOT NULL, type TEXT NOT NULL, json TEXT NOT NULL,
      id TEXT, cause TEXT, detail TEXT
    ) STRICT;
    INSERT INTO keyed SELECT rowid, * FROM findings;
    DROP TABLE findings;
    ALTER TABLE keyed RENAME TO findings;
    CREATE INDEX findings_by_run ON findings (run, type);
    CREATE INDEX failures_by_id ON findings (id) WHERE id IS NOT NULL;
    CREATE INDEX failures_by_cause ON findings (run, type, cause) WHERE cause IS NOT NULL;
    CREATE TABLE keyed (one INTEGER PRIMARY KEY, count INTEGER NOT NULL) STRICT;
    INSERT INTO keyed SELECT 1, count FROM endings;
    DROP TABLE endings;
    ALTER TABLE keyed RENAME TO endings;
    ALTER TABLE done RENAME TO done_keys;
    CREATE TABLE done (position INTEGER PRIMARY KEY, run INTEGER NOT NULL, entity TEXT NOT NULL, json TEXT NOT NULL) STRICT;
    CREATE INDEX done_by_run ON done (run, entity);`,
    doneKeysToBatches,
  ],
};
