import type { Database } from '../../storage/database.js';
import type { LockRecord } from '../target.js';

export function embeddedLock(database: Database, index: string): LockRecord {
  return {
    read: () =>
      database.read((sql) => {
        const row = sql.prepare('SELECT revision, value FROM locks WHERE index_name = ?').get(index);
        return row && { revision: String(row.revision), value: JSON.parse(row.value) };
      }),
    replace: (revision, value) =>
      database.write((sql) => {
        const row = sql.prepare('SELECT revision FROM locks WHERE index_name = ?').get(index);
        if ((row && String(row.revision)) !== revision) return undefined;
        const next = Number(revision ?? 0) + 1;
        sql.prepare('REPLACE INTO locks VALUES (?, ?, ?)').run(index, next, JSON.stringify(value));
        return String(next);
      }),
  };
}
