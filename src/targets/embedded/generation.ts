import type { Draft, SealedDocument, Warning } from '../../documents/document.js';
import { OrchestratorError } from '../../errors.js';
import type { JsonObject } from '../../util/json.js';
import { BOOKKEEPING, CONTEXT, unseal } from '../seal.js';
import type { Generation, Stamp } from '../target.js';
import { collectStrings } from '../text.js';
import type { Database, Sql } from './database.js';
import { fold, TOKENIZER } from './tokens.js';

const PAGE_SIZE = 2000;

export interface GenerationRow {
  id: number;
  name: string;
}

/** Each generation has tables of its own, so that dropping one is cheap and its words do not skew another's ranking. */
export function tablesOf({ id }: GenerationRow): { documents: string; words: string } {
  return { documents: `documents_${id}`, words: `words_${id}` };
}

export function createTables(sql: Sql, row: GenerationRow): void {
  const { documents, words } = tablesOf(row);
  // `json` comes last, so that reading a stamp does not touch its overflow pages.
  sql.exec(`
    CREATE TABLE ${documents} (
      row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
      key TEXT NOT NULL, entity TEXT NOT NULL, hash TEXT NOT NULL, json TEXT NOT NULL
    ) STRICT;
    CREATE VIRTUAL TABLE ${words} USING fts5(text, content='', contentless_delete=1, tokenize="${TOKENIZER}");`);
}

export function dropGeneration(sql: Sql, row: GenerationRow): void {
  const { documents, words } = tablesOf(row);
  sql.exec(`DROP TABLE ${documents}; DROP TABLE ${words}; DELETE FROM generations WHERE id = ${row.id};`);
}

/** Throws if another caller has dropped it. */
export function requireGeneration(sql: Sql, name: string): GenerationRow {
  const row: GenerationRow | undefined = sql.prepare('SELECT id, name FROM generations WHERE name = ?').get(name);
  if (row) return row;
  throw new OrchestratorError('target_refused', `The generation ${name} no longer exists`, 'Run the command again.');
}

function searchableText(json: string): string {
  const { [CONTEXT]: _context, [BOOKKEEPING]: _bookkeeping, ...fields } = JSON.parse(json) as JsonObject;
  const strings = new Set<string>();
  collectStrings(fields, strings);
  return Array.from(strings, fold).join('\n');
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

  async drafts(ids: string[]): Promise<Map<string, Draft>> {
    const drafts = new Map<string, Draft>();
    for (const { id, json } of await this.#lookUp<{ id: string; json: string }>('id, json', ids)) {
      const draft = unseal(id, JSON.parse(json));
      if (draft) drafts.set(id, draft);
    }
    return drafts;
  }

  async *scan(): AsyncIterable<Stamp[]> {
    for (let after = 0; ; ) {
      const page: (Stamp & { row: number })[] = await this.#database.read((sql) => {
        const { documents } = this.#tables(sql);
        const query = `SELECT row, id, key, entity, hash FROM ${documents} WHERE row > ? ORDER BY row LIMIT ?`;
        return sql.prepare(query).all(after, PAGE_SIZE);
      });
      const last = page.at(-1);
      if (!last) return;
      after = last.row;
      yield page.map(({ row: _, ...stamp }) => stamp);
    }
  }

  write(sealed: SealedDocument[]): Promise<Warning[][]> {
    const texts = sealed.map(({ json }) => searchableText(json));
    return this.#database.write((sql) => {
      const { documents, words } = this.#tables(sql);
      // RETURNING or an upsert would open a savepoint for each row, and FTS5 flushes its buffer at every one.
      const find = sql.prepare(`SELECT row FROM ${documents} WHERE id = ?`);
      const store = sql.prepare(`REPLACE INTO ${documents} VALUES (?, ?, ?, ?, ?, ?)`);
      const index = sql.prepare(`REPLACE INTO ${words} (rowid, text) VALUES (?, ?)`);
      const rows = sealed.map(
        ({ id, key, entity, hash, json }) =>
          store.run(find.get(id)?.row ?? null, id, key, entity, hash, json).lastInsertRowid,
      );
      return rows.map((row, position) => {
        index.run(row, texts[position]);
        return [];
      });
    });
  }

  remove(ids: string[]): Promise<boolean[]> {
    return this.#database.write((sql) => {
      const { documents, words } = this.#tables(sql);
      const unstore = sql.prepare(`DELETE FROM ${documents} WHERE id = ? RETURNING row`);
      const unindex = sql.prepare(`DELETE FROM ${words} WHERE rowid = ?`);
      const rows = ids.map((id): number | undefined => unstore.all(id)[0]?.row);
      for (const row of rows) if (row !== undefined) unindex.run(row);
      return rows.map((row) => row !== undefined);
    });
  }

  /** A committed write is visible at once. */
  async refresh(): Promise<void> {}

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
