import { jsonOf, type SealedDocument, type Warning } from '../../documents/document.js';
import type { Database, Sql } from '../../storage/database.js';
import type { JsonObject } from '../../util/json.js';
import { foldAndSpace } from '../fold.js';
import { BOOKKEEPING, CONTEXT, unseal } from '../seal.js';
import {
  type Generation,
  type Listed,
  REMOVAL_MEMORY_MS,
  type Stamp,
  type StoredDocument,
  Superseded,
} from '../target.js';
import { collectStrings } from '../text.js';
import { requireGeneration, tablesOf } from './tables.js';
import { keptColumns, valueWriter } from './values.js';

const PAGE_SIZE = 2000;

export function searchableText({ [CONTEXT]: _context, [BOOKKEEPING]: _bookkeeping, ...fields }: JsonObject): string {
  const strings = new Set<string>();
  collectStrings(fields, strings);
  return Array.from(strings, foldAndSpace).join('\n');
}

export class EmbeddedGeneration implements Generation {
  readonly name: string;
  readonly #database: Database;

  constructor(database: Database, name: string) {
    this.#database = database;
    this.name = name;
  }

  async stamps(ids: string[]): Promise<Map<string, Stamp>> {
    const stamps = await this.#lookUp<Stamp>('id, key, entity, hash', ids);
    return new Map(stamps.map((stamp) => [stamp.id, { ...stamp }]));
  }

  async read(ids: string[]): Promise<Map<string, StoredDocument>> {
    const rows = await this.#lookUp<{ id: string; json: string }>('id, json', ids);
    return new Map(rows.map(({ id, json }) => [id, unseal(id, JSON.parse(json))]));
  }

  async versionOf(id: string): Promise<number | undefined> {
    return (await this.#lookUp<{ version: number }>('version', [id]))[0]?.version;
  }

  async *scan(among?: number[]): AsyncIterable<Listed[]> {
    for (let after = 0; ; ) {
      const page: (Listed & { row: number })[] = await this.#database.read((sql) => {
        const { documents, sources } = this.#tables(sql);
        const select = `SELECT row, id, key, entity, hash, version FROM ${documents}`;
        if (!among) return sql.prepare(`${select} WHERE row > ? ORDER BY row LIMIT ?`).all(after, PAGE_SIZE);
        const rows = `SELECT rowid FROM ${sources} WHERE ${sources} MATCH ? AND rowid > ? ORDER BY rowid LIMIT ?`;
        return sql.prepare(`${select} WHERE row IN (${rows}) ORDER BY row`).all(among.join(' OR '), after, PAGE_SIZE);
      });
      const last = page.at(-1);
      if (!last) return;
      after = last.row;
      yield page.map(({ row: _, ...stamp }) => stamp);
    }
  }

  write(sealed: SealedDocument[], version: number): Promise<(Warning[] | Superseded)[]> {
    const jsons = sealed.map(jsonOf);
    const parsed = jsons.map((json): JsonObject => JSON.parse(json));
    const texts = parsed.map(searchableText);
    return this.#database.write((sql) => {
      const generation = requireGeneration(sql, this.name);
      const { documents, words, sources, values } = tablesOf(generation);
      // RETURNING or an upsert would open a savepoint for each row, and FTS5 flushes its buffer at every one.
      const find = this.#finder(sql, version);
      const store = sql.prepare(`REPLACE INTO ${documents} VALUES (?, ?, ?, ?, ?, ?, ?)`);
      const index = sql.prepare(`REPLACE INTO ${words} (rowid, text) VALUES (?, ?)`);
      const trace = sql.prepare(`REPLACE INTO ${sources} (rowid, text) VALUES (?, ?)`);
      const rows = sealed.map(({ id, key, entity, hash }, i) => {
        const row = find(id);
        return row instanceof Superseded
          ? row
          : store.run(row, id, key, entity, hash, version, jsons[i]).lastInsertRowid;
      });
      const columns = keptColumns(sql, generation);
      const forget = sql.prepare(`DELETE FROM ${values} WHERE row = ?`);
      const writeValues = valueWriter(sql, values, columns);
      for (const [position, row] of columns.length > 0 ? rows.entries() : []) {
        if (row instanceof Superseded) continue;
        forget.run(row);
        writeValues(row, parsed[position] as JsonObject);
      }
      return rows.map((row, position) => {
        if (row instanceof Superseded) return row;
        index.run(row, texts[position]);
        trace.run(row, sealed[position]?.sources.join(' '));
        return [];
      });
    });
  }

  remove(ids: string[], version: number): Promise<(boolean | Superseded)[]> {
    return this.#database.write((sql) => {
      const generation = requireGeneration(sql, this.name);
      const { documents, words, sources, values } = tablesOf(generation);
      const rows = ids.map(this.#finder(sql, version));
      const remember = sql.prepare('REPLACE INTO removals VALUES (?, ?, ?, ?)');
      const unstore = [documents, values].map((table) => sql.prepare(`DELETE FROM ${table} WHERE row = ?`));
      const unindex = [words, sources].map((table) => sql.prepare(`DELETE FROM ${table} WHERE rowid = ?`));
      sql.prepare('DELETE FROM removals WHERE at < ?').run(Date.now() - REMOVAL_MEMORY_MS);
      for (const [position, row] of rows.entries()) {
        if (!(row instanceof Superseded)) remember.run(generation.id, ids[position], version, Date.now());
      }
      for (const statement of [...unstore, ...unindex])
        for (const row of rows) if (typeof row === 'number') statement.run(row);
      return rows.map((row) => (row instanceof Superseded ? row : row !== null));
    });
  }

  /** A committed write is visible at once. */
  async refresh(): Promise<void> {}

  /** From an id to its row, if a change of this version may touch it. */
  #finder(sql: Sql, version: number): (id: string) => number | null | Superseded {
    const generation = requireGeneration(sql, this.name);
    const stored = sql.prepare(`SELECT row, version FROM ${tablesOf(generation).documents} WHERE id = ?`);
    const removed = sql.prepare('SELECT version FROM removals WHERE generation = ? AND id = ?');
    return (id) => {
      const found = stored.get(id) ?? removed.get(generation.id, id);
      return found?.version > version ? new Superseded(found.version) : (found?.row ?? null);
    };
  }

  #tables(sql: Sql): ReturnType<typeof tablesOf> {
    return tablesOf(requireGeneration(sql, this.name));
  }

  #lookUp<Row>(columns: string, ids: string[]): Promise<Row[]> {
    return this.#database.read((sql) => {
      const find = sql.prepare(`SELECT ${columns} FROM ${this.#tables(sql).documents} WHERE id = ?`);
      return ids.flatMap((id) => find.get(id) ?? []);
    });
  }
}
