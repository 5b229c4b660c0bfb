import { DatabaseSync } from '@photostructure/sqlite';

/** Keys in named lists, each key in one list at most. A temporary file holds them, so memory stays flat. */
export class KeySet {
  private readonly database = new DatabaseSync('');
  private readonly statements;

  constructor() {
    this.database.exec(`
      PRAGMA journal_mode = OFF;
      CREATE TABLE keys (key TEXT PRIMARY KEY, list TEXT NOT NULL, hash TEXT) WITHOUT ROWID`);
    const prepare = (sql: string) => this.database.prepare(sql);
    this.statements = {
      put: prepare('INSERT OR REPLACE INTO keys SELECT value, ?, NULL FROM json_each(?)'),
      lists: prepare('SELECT keys.key, list FROM json_each(?) AS asked JOIN keys ON keys.key = asked.value'),
      noteHash: prepare('UPDATE keys SET hash = noted.value FROM json_each(?) AS noted WHERE keys.key = noted.key'),
      hashes: prepare('SELECT keys.key, hash FROM json_each(?) AS asked JOIN keys ON keys.key = asked.value'),
      page: prepare('SELECT key FROM keys WHERE list = ? AND key > ? ORDER BY key LIMIT ?'),
      between: prepare('SELECT key FROM keys WHERE list = ? AND key BETWEEN ? AND ? ORDER BY key LIMIT ?'),
      size: prepare('SELECT count(*) AS size FROM keys WHERE list = ?'),
    };
  }

  /** Moves keys into a list, out of any other. */
  put(list: string, keys: string[]): void {
    this.statements.put.run(list, JSON.stringify(keys));
  }

  listsOf(keys: string[]): Map<string, string> {
    const rows: { key: string; list: string }[] = this.statements.lists.all(JSON.stringify(keys));
    return new Map(rows.map(({ key, list }) => [key, list]));
  }

  /** Keeps the stored hashes of listed keys, until they move to another list. */
  noteHashes(stamps: { key: string; hash?: string }[]): void {
    this.statements.noteHash.run(JSON.stringify(Object.fromEntries(stamps.map(({ key, hash }) => [key, hash]))));
  }

  hashesOf(keys: string[]): Map<string, string | null> {
    const rows: { key: string; hash: string | null }[] = this.statements.hashes.all(JSON.stringify(keys));
    return new Map(rows.map(({ key, hash }) => [key, hash]));
  }

  between(list: string, first: string, last: string, most: number): string[] {
    return this.statements.between.all(list, first, last, most).map(({ key }: { key: string }) => key);
  }

  size(list: string): number {
    return this.statements.size.get(list).size;
  }

  *batches(list: string, size: number, limit = Number.POSITIVE_INFINITY): Generator<string[]> {
    for (let after = '', left = limit; left > 0; left -= size) {
      const rows: { key: string }[] = this.statements.page.all(list, after, Math.min(size, left));
      const keys = rows.map(({ key }) => key);
      if (keys.length === 0) return;
      after = keys.at(-1) as string;
      yield keys;
    }
  }

  close(): void {
    this.database.close();
  }
}

export async function withKeySet<T>(work: (keys: KeySet) => Promise<T>): Promise<T> {
  const keys = new KeySet();
  try {
    return await work(keys);
  } finally {
    keys.close();
  }
}
